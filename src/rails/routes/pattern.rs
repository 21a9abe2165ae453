//! Matches a request's path against a route's, which is read as it stands and never compiled.

use std::borrow::Cow;

use rustc_hash::FxHashSet;

use super::{
    path::split_name,
    route::{Route, Target},
    value::UNKNOWN,
};
use crate::syntax::Name;

/// Ends the backtracking that many globs or optional groups would cause.
const MAX_ATTEMPTS: u32 = 2_000;

/// The most that an unknown part of a route's path may stand for.
#[derive(Clone, Copy)]
pub enum Span {
    Nothing,
    Segment,
    Anything,
}

/// The route, with its target filled in, if `path` matches it.
pub fn recognize<'a>(
    route: &'a Route,
    path: &str,
    span: Span,
    controllers: &FxHashSet<Name>,
) -> Option<Cow<'a, Route>> {
    let mut matcher = Matcher {
        route,
        span,
        controllers,
        attempts: 0,
        controller: None,
        action: None,
    };
    if !matcher.matches(&route.path, path) || matches_anything(route) {
        return None;
    }
    let mut route = Cow::Borrowed(route);
    if (matcher.controller.is_some() || matcher.action.is_some())
        && let Target::Action { controller, action } = &mut route.to_mut().target
    {
        *controller = matcher.controller.unwrap_or(controller).into();
        *action = matcher.action.unwrap_or(action).into();
    }
    Some(route)
}

/// Whether the match is no evidence, because no segment of the path is both known and fixed.
fn matches_anything(route: &Route) -> bool {
    route.is_loose
        && !route
            .path
            .split('/')
            .any(|segment| segment.starts_with(char::is_alphanumeric))
}

struct Matcher<'a> {
    route: &'a Route,
    span: Span,
    controllers: &'a FxHashSet<Name>,
    attempts: u32,
    controller: Option<&'a str>,
    action: Option<&'a str>,
}

impl<'a> Matcher<'a> {
    fn matches(&mut self, pattern: &str, path: &'a str) -> bool {
        self.attempts += 1;
        if self.attempts > MAX_ATTEMPTS {
            return false;
        }
        let is_fixed = |byte: u8| byte.is_ascii() && !matches!(byte, b'(' | b')' | b':' | b'*');
        let same = pattern
            .bytes()
            .zip(path.bytes())
            .take_while(|&(a, b)| a == b && is_fixed(a))
            .count();
        let after_slash = pattern[..same].ends_with('/');
        let (pattern, path) = (&pattern[same..], &path[same..]);
        let mut letters = pattern.chars();
        let (letter, rest) = (letters.next(), letters.as_str());
        match letter {
            None => {
                path.is_empty() || is_format(path) || (self.route.is_mount && path.starts_with('/'))
            }
            Some('(') => self.matches(rest, path) || self.matches(after_group(rest), path),
            Some(')') => self.matches(rest, path),
            Some(sigil @ (':' | '*')) => self.segment(sigil == '*', rest, path),
            Some(UNKNOWN) => {
                let vanishes = after_slash
                    && rest
                        .strip_prefix('/')
                        .is_some_and(|rest| self.matches(rest, path));
                let longest = match self.span {
                    Span::Nothing => 0,
                    Span::Segment => path
                        .bytes()
                        .position(|byte| byte == b'/')
                        .unwrap_or(path.len()),
                    Span::Anything => path.len(),
                };
                let could_end =
                    |end: &usize| !rest.starts_with('/') || path[*end..].starts_with('/');
                vanishes
                    || ends(&path[..longest])
                        .filter(could_end)
                        .any(|end| self.matches(rest, &path[end..]))
            }
            Some(_) => path.is_empty() && pattern == ".:format",
        }
    }

    fn segment(&mut self, is_glob: bool, pattern: &str, path: &'a str) -> bool {
        let (name, rest) = split_name(pattern);
        if name == "controller" {
            return self.controller(rest, path);
        }
        let constraints = &self.route.constraints;
        let constraint = constraints
            .iter()
            .rfind(|(segment, _)| segment == name && name != "format")
            .map(|(_, regex)| regex);
        let plain = if is_glob {
            path.len()
        } else {
            path.find(['/', '.']).unwrap_or(path.len())
        };
        let longest = if constraint.is_some() {
            path.len()
        } else {
            plain
        };
        for end in ends(&path[..longest]).rev() {
            let text = &path[..end];
            let captured = (self.controller, self.action);
            let allows = || {
                constraint
                    .filter(|_| !text.contains(UNKNOWN))
                    .and_then(|regex| regex.matches(text))
            };
            if self.matches(rest, &path[end..]) && allows().unwrap_or(end <= plain) {
                if name == "action" {
                    self.action = Some(text);
                }
                return true;
            }
            (self.controller, self.action) = captured;
        }
        false
    }

    /// A controller may span segments: the longest that another route names, or else the shortest.
    fn controller(&mut self, rest: &str, path: &'a str) -> bool {
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '/';
        let run = &path[..path.find(|c| !is_name(c)).unwrap_or(path.len())];
        let is_whole = |name: &&str| {
            !name.is_empty() && !name.ends_with('/') && !path[name.len()..].starts_with(UNKNOWN)
        };
        let names = run
            .match_indices('/')
            .map(|(end, _)| &run[..end])
            .chain([run])
            .filter(is_whole);
        let mut known: Vec<_> = names
            .clone()
            .filter(|name| self.controllers.contains(*name))
            .collect();
        known.reverse();
        let constraint = self
            .route
            .constraints
            .iter()
            .rfind(|(segment, _)| segment == "controller")
            .map(|(_, regex)| regex);
        self.controller = known.into_iter().chain(names).find(|name| {
            constraint
                .and_then(|regex| regex.matches(name))
                .unwrap_or(true)
                && self.matches(rest, &path[name.len()..])
        });
        self.controller.is_some()
    }
}

/// The length of each prefix of `text`, apart from the empty one.
fn ends(text: &str) -> impl DoubleEndedIterator<Item = usize> {
    text.char_indices()
        .map(|(start, letter)| start + letter.len_utf8())
}

fn is_format(path: &str) -> bool {
    path.strip_prefix('.')
        .is_some_and(|format| !format.is_empty() && !format.contains(['/', '.']))
}

/// What follows the group that `pattern` is inside.
fn after_group(pattern: &str) -> &str {
    let mut depth = 1;
    let end = pattern.bytes().position(|byte| {
        depth += i32::from(byte == b'(') - i32::from(byte == b')');
        depth == 0
    });
    end.map_or("", |end| &pattern[end + 1..])
}
