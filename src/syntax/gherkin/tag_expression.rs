//! Cucumber's tag expressions, such as `@web and not (@slow or @wip)`, and the older `~@a,@b`.

use std::{iter::Peekable, vec};

use anyhow::{Result, anyhow, bail, ensure};

/// How deep parentheses and negations may nest.
pub const MAX_TAG_NESTING: usize = 100;

#[derive(Clone, Debug, PartialEq)]
pub struct TagExpression(Node);

#[derive(Clone, Debug, PartialEq)]
enum Node {
    Tag(String),
    Not(Box<Node>),
    All(Vec<Node>),
    Any(Vec<Node>),
}

impl TagExpression {
    /// As in Cucumber, the empty expression matches everything.
    pub fn parse(text: &str) -> Result<Self> {
        let parse = || {
            let mut tokens = tokenize(text)?.into_iter().peekable();
            if tokens.peek().is_none() {
                return Ok(Node::All(Vec::new()));
            }
            let node = any(&mut tokens, 0)?;
            match tokens.next() {
                None => Ok(node),
                Some(Token::Close) => bail!("a `)` has no `(`"),
                Some(_) => bail!("`and` or `or` is missing between two tags"),
            }
        };
        parse().map(Self).map_err(|cause: anyhow::Error| {
            anyhow!("cannot read the tag expression `{text}`: {cause}; write it like `@a and not (@b or @c)`")
        })
    }

    /// `tags` have their `@`.
    pub fn matches(&self, tags: &[&str]) -> bool {
        self.0.matches(tags)
    }
}

impl Node {
    fn matches(&self, tags: &[&str]) -> bool {
        match self {
            Self::Tag(tag) => tags.contains(&tag.as_str()),
            Self::Not(node) => !node.matches(tags),
            Self::All(nodes) => nodes.iter().all(|node| node.matches(tags)),
            Self::Any(nodes) => nodes.iter().any(|node| node.matches(tags)),
        }
    }
}

#[derive(PartialEq)]
enum Token {
    Tag(String),
    And,
    Or,
    Not,
    Open,
    Close,
}

type Tokens = Peekable<vec::IntoIter<Token>>;

fn tokenize(text: &str) -> Result<Vec<Token>> {
    let mut tokens = Vec::new();
    let mut characters = text.chars().peekable();
    while let Some(first) = characters.next() {
        tokens.push(match first {
            '(' => Token::Open,
            ')' => Token::Close,
            ',' => Token::Or,
            '~' => Token::Not,
            _ if first.is_whitespace() => continue,
            _ => {
                let mut word = String::from(first);
                while let Some(next) =
                    characters.next_if(|&next| !next.is_whitespace() && !"(),".contains(next))
                {
                    word.extend(if next == '\\' {
                        characters.next()
                    } else {
                        Some(next)
                    });
                }
                match word.to_lowercase().as_str() {
                    "and" => Token::And,
                    "or" => Token::Or,
                    "not" => Token::Not,
                    _ if word.len() > 1 && first == '@' => Token::Tag(word),
                    _ => bail!("`{word}` is no tag, which is @ and a name"),
                }
            }
        });
    }
    Ok(tokens)
}

fn any(tokens: &mut Tokens, depth: usize) -> Result<Node> {
    separated(tokens, &Token::Or, |tokens| {
        separated(tokens, &Token::And, |tokens| operand(tokens, depth)).map(Node::All)
    })
    .map(Node::Any)
}

fn separated(
    tokens: &mut Tokens,
    separator: &Token,
    item: impl Fn(&mut Tokens) -> Result<Node>,
) -> Result<Vec<Node>> {
    let mut nodes = vec![item(tokens)?];
    while tokens.next_if_eq(separator).is_some() {
        nodes.push(item(tokens)?);
    }
    Ok(nodes)
}

fn operand(tokens: &mut Tokens, depth: usize) -> Result<Node> {
    ensure!(
        depth <= MAX_TAG_NESTING,
        "it nests more than {MAX_TAG_NESTING} deep"
    );
    match tokens.next() {
        Some(Token::Tag(tag)) => Ok(Node::Tag(tag)),
        Some(Token::Not) => Ok(Node::Not(Box::new(operand(tokens, depth + 1)?))),
        Some(Token::Open) => {
            let node = any(tokens, depth + 1)?;
            ensure!(tokens.next() == Some(Token::Close), "a `(` has no `)`");
            Ok(node)
        }
        _ => bail!("a tag is missing"),
    }
}
