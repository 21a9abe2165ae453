//! Why a file is predicted, or is left out.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::signals::Relation;

/// A name here is a file's name or a view's, and a subject is a past change's title and number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub enum Reason {
    HoldsTests,
    /// The last telling hop of a path through the code, with its place.
    Code(String),
    PageLacks(String),
    OnPage,
    VisitsEdited,
    Relative {
        relation: Relation,
        name: String,
        is_edited: bool,
    },
    PathHas(Vec<String>),
    TextHas(Vec<String>),
    UsesChangedName(String),
    UsesRemovedName(String),
    NamesEditedFile(String),
    HasQuote {
        text: String,
        is_removed: bool,
    },
    ChangedLately {
        count: usize,
        of: usize,
    },
    ChangedWith {
        name: String,
        count: usize,
        of: usize,
        latest: String,
    },
    ChangedInSimilar {
        count: usize,
        subject: String,
    },
    UsualKind,
    /// A new file such as files like `source` have.
    Convention {
        source: String,
    },
    NamedAfterFeature(String),
    Migration,

    AlreadyChanged,
    AmongKnownTests,
    OutOfScope,
    NotWeighed,
    /// With the least probability that made the cut.
    BelowCut(Option<f64>),
    NoApplicationFile,
    NotReached,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |words: &[String]| words.iter().map(|word| format!("\"{word}\"")).join(", ");
        match self {
            Self::HoldsTests => write!(f, "holds the task's tests"),
            Self::Code(hop) => write!(f, "{hop}"),
            Self::PageLacks(text) => {
                write!(f, "part of the page where a new step expects \"{text}\"")
            }
            Self::OnPage => write!(f, "part of a page that the new steps act on"),
            Self::VisitsEdited => write!(
                f,
                "leads to a page whose controller or view the task changes"
            ),
            Self::Relative {
                relation,
                name,
                is_edited,
            } => {
                let verb = match relation {
                    Relation::Twin => "goes with",
                    Relation::ChangesWith => "often changes with",
                    Relation::SameOwner => "belongs with",
                    Relation::UsedBy => "is used by",
                    Relation::Uses => "uses",
                    Relation::SameResource => "is named like",
                    Relation::SameFolder => "is beside",
                };
                write!(
                    f,
                    "{verb} {name}{}",
                    if *is_edited {
                        ", which the task changes"
                    } else {
                        ""
                    }
                )
            }
            Self::PathHas(words) => write!(f, "its path has the task's {}", quoted(words)),
            Self::TextHas(words) => write!(f, "its text has the task's {}", quoted(words)),
            Self::UsesChangedName(name) => {
                write!(f, "mentions {name}, whose definition the task changes")
            }
            Self::UsesRemovedName(name) => {
                write!(f, "has {name}, which the task takes out elsewhere")
            }
            Self::NamesEditedFile(name) => write!(f, "refers to {name}, which the task changes"),
            Self::HasQuote { text, is_removed } => {
                write!(
                    f,
                    "has the text \"{text}\", which the task {}",
                    if *is_removed { "drops" } else { "uses" }
                )
            }
            Self::ChangedLately { count, of } => {
                write!(f, "changed in {count} of the last {of} commits")
            }
            Self::ChangedWith {
                name,
                count: 1,
                latest,
                ..
            } => write!(f, "changed with {name} in {latest}"),
            Self::ChangedWith {
                name,
                count,
                of,
                latest,
            } => write!(
                f,
                "changed with {name} {count} times in {of}, last in {latest}"
            ),
            Self::ChangedInSimilar { count: 1, subject } => write!(f, "changed in {subject}"),
            Self::ChangedInSimilar { count, subject } => write!(
                f,
                "changed in {subject} and {} more like this task",
                count - 1
            ),
            Self::UsualKind => write!(f, "files of its kind often change"),
            Self::Convention { source } => write!(f, "files like {source} usually come with one"),
            Self::NamedAfterFeature(title) => write!(f, "named after the new feature \"{title}\""),
            Self::Migration => write!(f, "the task may change the database"),

            Self::AlreadyChanged => write!(f, "the task has changed it already"),
            Self::AmongKnownTests => write!(
                f,
                "it is among the tests, whose changes are known and not predicted"
            ),
            Self::OutOfScope => write!(f, "it is outside the scope"),
            Self::NotWeighed => write!(
                f,
                "the task's tests, words, code and history point too weakly at it for it to be weighed"
            ),
            Self::BelowCut(least) => {
                let place = least
                    .map(|least| format!(", at {:.0}%", least * 100.0))
                    .unwrap_or_default();
                write!(
                    f,
                    "it is below the cut{place}; --top or --min-probability moves that"
                )
            }
            Self::NoApplicationFile => write!(
                f,
                "this method predicts only Ruby under app/ and lib/, and HTML views"
            ),
            Self::NotReached => write!(
                f,
                "the task's tests do not lead to it by this method's rules"
            ),
        }
    }
}

/// In JSON a reason is its sentence. The cache keeps its parts.
impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            Self::serialize(self, serializer)
        }
    }
}

impl<'de> Deserialize<'de> for Reason {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::deserialize(deserializer)
    }
}
