//! The measures of likeness between an old element and a new one that the model weighs.

use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

/// Declares the signals and the list of them together, so that the two cannot differ.
macro_rules! signals {
    ($($(#[$comment:meta])* $name:ident,)*) => {
        /// Each lies between -1 and 1, and more is always more alike.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Signal {
            $($(#[$comment])* $name,)*
        }

        impl Signal {
            pub const ALL: [Self; [$(Self::$name),*].len()] = [$(Self::$name),*];
        }
    };
}

signals! {
    /// The overlap of the captions' trigrams.
    Text,
    /// The captions are the same, or two icons are drawn the same.
    SameText,
    /// The share of the shorter caption's words that the longer has.
    TextWithin,
    /// The captions start with the same word.
    FirstWord,
    /// Negative where the captions have nothing in common, unless a key is shared.
    UnrelatedText,
    /// A shared id, name or target, in so far as the caption has changed.
    KeyForText,
    /// The overlap of the ids' trigrams.
    Id,
    SameId,
    SameName,
    /// The overlap of the targets' words, with rare words counting more.
    Href,
    SameHref,
    /// The same for the words of the caption, id, name and path together.
    Words,
    /// The overlap of the words around the two elements.
    Neighbors,
    /// The old element has no caption. Without this and the next, an icon could never score what
    /// a captioned element does, and would seem gone.
    NoOldText,
    /// Neither element has a caption.
    NoText,
    /// The overlap of the classes' words.
    Class,
    Tag,
    Role,
    /// Both are controls, or neither is.
    Control,
    /// How many of the XPaths' last steps are the same.
    PathEnd,
    /// Both are in a form, or neither is.
    Form,
    /// Both are in the same kinds of region, such as a header or a footer.
    Landmarks,
    /// Both are on the page, or both are moved off it.
    OnScreen,
    X,
    Y,
    /// The ratio of their distances from the top, which forgives more far down a page.
    DepthInPage,
    Width,
    Height,
    /// The new element is near the successors of the old one's neighbours. It depends on the other
    /// old elements, and so is filled in afterwards.
    Company,
}

impl Signal {
    pub const COUNT: usize = Self::ALL.len();

    /// Whether it says what an element is, and not where it is or how it is made.
    pub fn is_about_identity(self) -> bool {
        use Signal::*;
        matches!(
            self,
            Text | SameText
                | TextWithin
                | FirstWord
                | UnrelatedText
                | KeyForText
                | Id
                | SameId
                | SameName
                | Href
                | SameHref
                | Words
                | Neighbors
        )
    }

    /// Its weight before any data is seen. Labelled pairs come mostly from links whose text stayed
    /// the same, so they say little about how far a key makes up for a new text.
    pub fn prior(self) -> f64 {
        match self {
            Self::KeyForText => 5.0,
            _ => 1.0,
        }
    }
}

/// A number for each signal: its value, or its weight.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Signals(pub [f64; Signal::COUNT]);

impl Signals {
    pub const ZERO: Self = Self([0.0; Signal::COUNT]);

    pub fn from_fn(value: impl FnMut(Signal) -> f64) -> Self {
        Self(Signal::ALL.map(value))
    }

    pub fn weighted_sum(&self, weights: &Self) -> f64 {
        dot(&self.0, &weights.0)
    }

    /// Raises each signal to `other`'s value, where that is higher.
    pub fn raise_to(mut self, other: Self) -> Self {
        for (own, other) in self.0.iter_mut().zip(other.0) {
            *own = own.max(other);
        }
        self
    }

    /// Whether the two elements are the same kind of thing with the same text.
    pub fn read_the_same(&self) -> bool {
        self[Signal::SameText] == 1.0 && self[Signal::Role] == 1.0
    }
}

pub fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter()
        .zip(right)
        .map(|(left, right)| left * right)
        .sum()
}

impl Index<Signal> for Signals {
    type Output = f64;

    fn index(&self, signal: Signal) -> &f64 {
        &self.0[signal as usize]
    }
}

impl IndexMut<Signal> for Signals {
    fn index_mut(&mut self, signal: Signal) -> &mut f64 {
        &mut self.0[signal as usize]
    }
}
