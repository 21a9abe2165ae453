//! One route: its helper, verbs, path and target.

use std::{borrow::Cow, fmt, sync::Arc};

use itertools::Itertools;

use super::value::{Regex, UNKNOWN};
use crate::syntax::Name;

#[derive(Clone, Debug)]
pub struct Route {
    /// The helper, without `_path` or `_url`.
    pub name: Option<Name>,
    pub verbs: Verbs,
    /// As Rails prints it, such as `/posts/:id(.:format)`. It may hold [`UNKNOWN`].
    pub path: String,
    pub target: Target,
    pub file: Arc<str>,
    pub line: u32,
    pub(super) constraints: Constraints,
    /// Whether it also takes every path below its own.
    pub(super) is_mount: bool,
    /// Whether a match is in doubt: a mounted application passes on the paths that it does not
    /// know, and a path that is partly unknown may really be another.
    pub(super) is_loose: bool,
}

impl Route {
    /// This route as `helper` means it. Devise sends `user_github_omniauth_callback` to the action `github`.
    pub fn for_helper(&self, helper: &str) -> Cow<'_, Self> {
        let provider = || {
            let model = self.name.as_ref()?.strip_suffix("omniauth_callback")?;
            helper
                .strip_prefix(model)?
                .strip_suffix("_omniauth_callback")
        };
        let mut route = Cow::Borrowed(self);
        if let Some(provider) = provider()
            && let Target::Action { action, .. } = &mut route.to_mut().target
        {
            *action = provider.into();
        }
        route
    }

    /// Whether `helper` fits the known parts of a name that is partly computed.
    pub(super) fn may_be_named(&self, helper: &str) -> bool {
        let ends = self
            .name
            .as_ref()
            .and_then(|name| name.split(UNKNOWN).next().zip(name.rsplit(UNKNOWN).next()));
        ends.is_some_and(|(start, end)| {
            start.len() + end.len() > 1 && helper.starts_with(start) && helper.ends_with(end)
        })
    }
}

/// What dynamic segments must look like. The last entry for a segment holds.
pub(super) type Constraints = Vec<(Name, Arc<Regex>)>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    /// The controller is written as `admin/posts`. One that comes from the path is `:controller`
    /// until a path is recognized. An action that is computed holds [`UNKNOWN`].
    Action { controller: Name, action: Name },
    /// The path, which is empty if it is computed.
    Redirect(Name),
    /// A Rack application, a `direct` helper, or something unknown.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verb {
    Get,
    Post,
    Put,
    Patch,
    Delete,
    Head,
    Options,
    Connect,
    Query,
}

impl Verb {
    const NAMES: [(Self, &str); 9] = [
        (Self::Get, "GET"),
        (Self::Post, "POST"),
        (Self::Put, "PUT"),
        (Self::Patch, "PATCH"),
        (Self::Delete, "DELETE"),
        (Self::Head, "HEAD"),
        (Self::Options, "OPTIONS"),
        (Self::Connect, "CONNECT"),
        (Self::Query, "QUERY"),
    ];

    /// Reads a verb in any letter case.
    pub fn parse(text: &str) -> Option<Self> {
        Self::NAMES
            .iter()
            .find(|(_, name)| name.eq_ignore_ascii_case(text))
            .map(|&(verb, _)| verb)
    }
}

impl fmt::Display for Verb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize].1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verbs(u16);

impl Verbs {
    pub const ANY: Self = Self(u16::MAX);
    pub const NONE: Self = Self(0);

    /// Rails answers `HEAD` wherever it answers `GET`.
    pub fn contains(self, verb: Verb) -> bool {
        self.lists(verb) || (verb == Verb::Head && self.lists(Verb::Get))
    }

    pub fn iter(self) -> impl Iterator<Item = Verb> {
        Verb::NAMES
            .into_iter()
            .map(|(verb, _)| verb)
            .filter(move |&verb| self.lists(verb))
    }

    fn lists(self, verb: Verb) -> bool {
        self.0 & Self::from(verb).0 != 0
    }
}

impl From<Verb> for Verbs {
    fn from(verb: Verb) -> Self {
        Self(1 << verb as u8)
    }
}

impl FromIterator<Verb> for Verbs {
    fn from_iter<I: IntoIterator<Item = Verb>>(verbs: I) -> Self {
        Self(
            verbs
                .into_iter()
                .fold(0, |bits, verb| bits | Self::from(verb).0),
        )
    }
}

impl fmt::Display for Verbs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::ANY {
            f.write_str("ANY")
        } else {
            write!(f, "{}", self.iter().format("|"))
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Action { controller, action } => write!(f, "{controller}#{action}"),
            Self::Redirect(path) => write!(f, "redirect({path})"),
            Self::Other => f.write_str("other"),
        }
    }
}

/// A line of `rails routes`, with `-` for no helper.
impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} {} {} {}",
            self.name.as_deref().unwrap_or("-"),
            self.verbs,
            self.path,
            self.target
        )
    }
}
