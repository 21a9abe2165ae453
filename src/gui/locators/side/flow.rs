//! Control flow: pairs each `if` and loop with its end, and says which command comes next.

use std::{collections::HashMap, rc::Rc};

use anyhow::{Result, ensure};

use super::{
    Failure,
    command::{Action, Flow},
    project::Command,
    variables::Variables,
};
use crate::gui::webdriver::Driver;

/// How often a loop may run unless its command says otherwise, as in Selenium IDE.
const MOST_ROUNDS: usize = 1000;

/// How the commands of one script belong together, by their positions.
#[derive(Default)]
pub struct Blocks {
    /// From a command that opens a block or a branch, to the one that ends it.
    ends: HashMap<usize, usize>,
    /// From the command that ends a loop, to the one that opens it.
    starts: HashMap<usize, usize>,
}

fn flow(command: &Command) -> Option<Flow> {
    match command.action {
        Some(Action::Flow(flow)) => Some(flow),
        _ => None,
    }
}

impl Blocks {
    /// The error names the command that has no partner.
    pub fn pair(commands: &[Rc<Command>]) -> Result<Self, String> {
        use Flow::*;
        let mut blocks = Self::default();
        let mut open: Vec<(usize, Flow)> = Vec::new();
        for (position, command) in commands.iter().enumerate() {
            let Some(flow) = flow(command) else {
                continue;
            };
            if !matches!(flow, If | While | Times | ForEach | Do) {
                match (open.pop(), flow) {
                    (Some((start, If | ElseIf)), ElseIf | Else | End)
                    | (Some((start, Else)), End) => {
                        blocks.ends.insert(start, position);
                    }
                    (Some((start, While | Times | ForEach)), End)
                    | (Some((start, Do)), RepeatIf) => {
                        blocks.ends.insert(start, position);
                        blocks.starts.insert(position, start);
                    }
                    _ => return Err(format!("{} belongs to no block", command.describe())),
                }
            }
            if !matches!(flow, End | RepeatIf) {
                open.push((position, flow));
            }
        }
        match open.pop() {
            Some((start, _)) => Err(format!("{} is never closed", commands[start].describe())),
            None => Ok(blocks),
        }
    }
}

/// Where a running script is.
pub struct Cursor<'a> {
    commands: &'a [Rc<Command>],
    blocks: &'a Blocks,
    position: usize,
    /// Whether the condition of the branch before this command was false.
    seeks_branch: bool,
    /// How many rounds each running loop has begun, by the position of its condition.
    rounds: HashMap<usize, usize>,
}

impl<'a> Cursor<'a> {
    pub fn new(commands: &'a [Rc<Command>], blocks: &'a Blocks) -> Self {
        Self {
            commands,
            blocks,
            position: 0,
            seeks_branch: false,
            rounds: HashMap::new(),
        }
    }

    pub fn command(&self) -> Option<&'a Command> {
        self.commands.get(self.position).map(Rc::as_ref)
    }

    /// Moves past the current command, by way of its condition if it has one.
    pub fn advance(&mut self, driver: &Driver, variables: &mut Variables) -> Result<()> {
        let (here, next) = (self.position, self.position + 1);
        let command = &self.commands[here];
        let holds = |variables: &Variables| {
            let condition = command.target.text.trim().trim_end_matches(';');
            anyhow::Ok(
                variables.execute(driver, &format!("return Boolean({condition}\n)"))? == true,
            )
        };
        let seeks_branch = std::mem::take(&mut self.seeks_branch);
        self.position = match flow(command) {
            None | Some(Flow::Do) => next,
            // An earlier branch has run, so this one is passed over.
            Some(Flow::ElseIf | Flow::Else) if !seeks_branch => self.blocks.ends[&here],
            Some(Flow::Else) => next,
            Some(Flow::If | Flow::ElseIf) if holds(variables)? => next,
            Some(Flow::If | Flow::ElseIf) => {
                self.seeks_branch = true;
                self.blocks.ends[&here]
            }
            Some(Flow::End) => self.blocks.starts.get(&here).copied().unwrap_or(next),
            Some(Flow::RepeatIf) => {
                self.repeat(holds(variables)?, self.blocks.starts[&here], next)?
            }
            Some(looping @ (Flow::While | Flow::Times | Flow::ForEach)) => {
                let round = self.rounds.get(&here).copied().unwrap_or(0);
                let goes_on = match looping {
                    Flow::Times => round < times(&variables.expand(&command.target.text))?,
                    Flow::ForEach => take_item(command, round, variables)?,
                    _ => holds(variables)?,
                };
                self.repeat(goes_on, next, self.blocks.ends[&here] + 1)?
            }
        };
        Ok(())
    }

    /// Counts a loop's round, and gives the position of its `body` or the one `after` it.
    fn repeat(&mut self, goes_on: bool, body: usize, after: usize) -> Result<usize> {
        let rounds = self.rounds.remove(&self.position).unwrap_or(0);
        if !goes_on {
            return Ok(after);
        }
        let limit = self.commands[self.position]
            .value
            .text
            .parse()
            .unwrap_or(MOST_ROUNDS);
        ensure!(
            rounds < limit,
            Failure(format!(
                "the loop has run {limit} times; to allow more, give a limit as its value"
            ))
        );
        self.rounds.insert(self.position, rounds + 1);
        Ok(body)
    }
}

fn times(text: &str) -> Result<usize> {
    let count: f64 = text
        .trim()
        .parse()
        .map_err(|_| Failure(format!("\"{text}\" is no number")))?;
    Ok(count as usize)
}

/// Puts a `forEach`'s next item in its variable. Gives false when there is none left.
fn take_item(command: &Command, round: usize, variables: &mut Variables) -> Result<bool> {
    let name = command.target.text.trim();
    let list = variables.get(name).and_then(|value| value.as_array());
    let list = list.ok_or_else(|| Failure(format!("the variable {name} holds no array")))?;
    let Some(item) = list.get(round).cloned() else {
        return Ok(false);
    };
    variables.set(command.value.text.trim(), item);
    Ok(true)
}
