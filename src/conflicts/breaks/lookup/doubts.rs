//! What may supply a method although its workings cannot be seen: gems, macros and metaprogramming.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{
    Lookup,
    classes::{Class, Family, is_framework},
};
use crate::{
    conflicts::breaks::{library::Placed, shelf::Shelf},
    syntax::{
        Name,
        outline::{Defined, Key, last_segment},
    },
};

/// Something whose workings cannot be seen, and which does not mention the name: a gem's macro, say.
#[derive(Debug, PartialEq)]
pub struct Doubt {
    name: Name,
    pub strength: Strength,
}

/// How likely the cause of a doubt is to have supplied the name all along.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Strength {
    /// It counts only if it comes in as the definition goes.
    Weak,
    /// An unknown gem's macro, whose methods are seldom overridden and never renamed.
    Fair,
    /// An unknown gem's superclass, say, or a known gem that has methods with such names.
    Strong,
}

impl Doubt {
    pub(super) fn new(name: &str, strength: Strength) -> Self {
        let name = name.into();
        Self { name, strength }
    }

    /// A doubt about a computed definition, which is another one once its text changes.
    pub(super) fn about(computed: &Placed, strength: Strength) -> Self {
        Self::new(
            &format!("{} {}", computed.file.path, computed.fingerprint),
            strength,
        )
    }
}

impl Lookup<'_> {
    /// The doubts about whether `family` lacks the method `name`.
    pub(super) fn doubts_about(&self, name: &str, family: &Family) -> Vec<Doubt> {
        let words = Words::of(name);
        let mut doubts = Vec::new();
        for class in &family.classes {
            // What every controller or model gets from a gem is rarely what one of them defines again.
            let is_near =
                !class.is_distant && !last_segment(&class.name).starts_with("Application");
            let if_near = |strength| if is_near { strength } else { Strength::Weak };
            for ancestor in ancestors_from_gems(class) {
                let gem = ancestor.trim_start_matches("::").split("::").next();
                let known = gem.and_then(|gem| words.strength_of(gem));
                doubts.push(Doubt::new(
                    ancestor,
                    known.unwrap_or(if_near(Strength::Strong)),
                ));
            }
            for member in &class.members {
                let strength = match member.what {
                    Defined::UnknownMacro => match words.strength_of(&member.name) {
                        Some(known) => known,
                        None if self.defines_method(&member.name) => Strength::Weak,
                        None => if_near(Strength::Fair),
                    },
                    Defined::ComputedMethod if member.is_wholly_computed() => {
                        doubts.push(Doubt::about(member, Strength::Strong));
                        continue;
                    }
                    Defined::MacroArgument | Defined::MacroOption | Defined::EnumValue
                        if words.have(&member.name) =>
                    {
                        Strength::Strong
                    }
                    // An association also makes `comment_ids` and `comments_attributes=`.
                    Defined::Association { .. }
                        if words.0.ends_with("_ids_") || words.0.ends_with("_attributes_") =>
                    {
                        Strength::Strong
                    }
                    _ => continue,
                };
                doubts.push(Doubt::new(&member.name, strength));
            }
        }
        // Some gems give their methods to every model, controller or view, without being asked.
        for (source, supplied) in KNOWN.iter() {
            if let Some(gem) = source.strip_prefix("gem ")
                && supplied.iter().any(|method| words.are(method))
                && self
                    .world
                    .definitions(Shelf::Gems, Key::of(gem))
                    .any(|listed| listed.name == gem)
            {
                doubts.push(Doubt::new(source, Strength::Strong));
            }
        }
        doubts
    }

    pub(super) fn defines_method(&self, name: &str) -> bool {
        let mut namesakes = self.world.definitions(Shelf::Code, Key::of(name));
        namesakes.any(|placed| placed.name == name && matches!(placed.what, Defined::Method(_)))
    }
}

fn ancestors_from_gems(class: &Class) -> impl Iterator<Item = &Name> {
    class.foreign_ancestors.iter().filter(|ancestor| {
        !is_framework(ancestor) && !ancestor.starts_with("Application")
            || ancestor.ends_with("Delegator")
            || ancestor.ends_with("Struct")
    })
}

/// For each common macro, namespace or gem, the words in the names of the methods that it brings.
static KNOWN: LazyLock<FxHashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let lines = include_str!("gems.txt")
        .lines()
        .filter(|line| !line.starts_with('#'));
    let entries = lines.filter_map(|line| line.split_once(':'));
    entries
        .flat_map(|(sources, words)| {
            let words = words.split_whitespace().collect::<Vec<_>>();
            sources
                .split(", ")
                .map(move |source| (source, words.clone()))
        })
        .collect()
});

/// A method's name with an underscore at each end, so that whole words can be looked for in it.
struct Words(String);

impl Words {
    fn of(name: &str) -> Self {
        Self(format!("_{}_", name.trim_end_matches(['?', '!', '='])))
    }

    fn have(&self, part: &str) -> bool {
        self.0.contains(&format!("_{part}_"))
    }

    fn are(&self, name: &str) -> bool {
        self.0.trim_matches('_') == name
    }

    /// How likely a macro or a gem's namespace is to bring this method. `None` if it is not known.
    fn strength_of(&self, source: &str) -> Option<Strength> {
        let is_brought = KNOWN.get(source)?.iter().any(|word| self.have(word));
        Some(if is_brought {
            Strength::Strong
        } else {
            Strength::Weak
        })
    }
}
