//! Finds the new name of a definition that a side has lost.

use itertools::Itertools;

use super::{
    Kind,
    side::{Declared, Side},
};
use crate::{
    rails::layout,
    syntax::outline::{COMPUTED, Defined, Definition, Key, last_segment},
};

impl Side {
    /// The one new definition that takes the place of `lost`, if there is one.
    pub(super) fn successor_of(&self, lost: &Declared) -> Option<Declared> {
        let old = &lost.definition;
        if let Defined::DroppedTable { renamed_to } | Defined::DroppedColumn { renamed_to } =
            &old.what
        {
            let mut successor = lost.clone();
            successor.definition.name = renamed_to.clone()?;
            return Some(successor);
        }
        let is_alike = |new: &&Declared| {
            std::mem::discriminant(&new.definition.what) == std::mem::discriminant(&old.what)
                && new.definition.owner == old.owner
                && new.definition.name != old.name
                && new.file.shelf == lost.file.shelf
        };
        let newcomers = self.newcomers(&old.what);
        let candidates = newcomers.iter().filter(is_alike).collect_vec();
        let is_same_file = |new: &Declared| {
            let moved = (lost.file.path.clone(), new.file.path.clone());
            new.file.path == lost.file.path || self.moves.contains(&moved)
        };
        let is_whole_file = matches!(
            old.what,
            Defined::View | Defined::Partial | Defined::FixtureFile
        );
        let is_constant = matches!(
            old.what,
            Defined::Class | Defined::Module | Defined::Constant
        );
        let is_same_text = |new: &Declared| new.definition.fingerprint == old.fingerprint;
        // From the surest sign to the weakest.
        let signs: [&dyn Fn(&Declared) -> bool; 5] = [
            &|new| is_same_file(new) && is_same_text(new) && new.definition.line == old.line,
            &|new| is_same_file(new) && is_same_text(new) && has_telling_text(old, &new.definition),
            &|new| is_same_file(new) && leads_to_same_class(old, &new.definition),
            &|new| {
                is_constant && last_segment(&new.definition.name) == last_segment(&old.name)
                    || is_whole_file
                        && layout::file_name(&new.file.path) == layout::file_name(&lost.file.path)
            },
            &|new| {
                is_same_file(new)
                    && new.definition.line == old.line
                    && (is_constant || share_a_word(&new.definition.name, &old.name))
            },
        ];
        let only_one = |sign: &&dyn Fn(&Declared) -> bool| {
            let fitting = candidates.iter().copied().filter(|new| sign(new));
            fitting
                .unique_by(|new| &new.definition.name)
                .exactly_one()
                .ok()
        };
        signs.iter().find_map(only_one).cloned()
    }

    /// The definitions of a kind whose names are new to their files. `gained` would not do, since it may
    /// hold only the keys that another side has.
    fn newcomers(&self, what: &Defined) -> Vec<Declared> {
        if Kind::of(what) == Some(Kind::Route) {
            return self.gained.values().flatten().cloned().collect();
        }
        let mut newcomers = Vec::new();
        for changed in &self.files {
            let Some(file) = &changed.new else { continue };
            let old = changed.old.iter().flat_map(|old| &old.outline.definitions);
            let known: rustc_hash::FxHashSet<_> =
                old.map(|known| (&known.name, &known.owner)).collect();
            let added = file.outline.definitions.iter().filter(|definition| {
                Kind::of(&definition.what) == Kind::of(what)
                    && !known.contains(&(&definition.name, &definition.owner))
            });
            newcomers.extend(added.map(|definition| Declared {
                file: file.clone(),
                definition: definition.clone(),
            }));
        }
        newcomers
    }
}

/// A renamed association has to name the class that its old name implied.
fn leads_to_same_class(old: &Definition, new: &Definition) -> bool {
    let (Defined::Association { class: old_class }, Defined::Association { class: Some(class) }) =
        (&old.what, &new.what)
    else {
        return false;
    };
    let key = |name: &str| Key::of(&name.replace('_', "").to_lowercase());
    key(old_class.as_ref().unwrap_or(&old.name)) == key(class) && !class.contains(COMPUTED)
}

/// One-line declarations such as `t.string :title` look alike once their names are gone.
fn has_telling_text(old: &Definition, new: &Definition) -> bool {
    match &old.what {
        Defined::Method(method) if method.signature.is_some() => true,
        Defined::Method(_) | Defined::Column | Defined::Association { .. } => {
            share_a_word(&old.name, &new.name)
        }
        _ => true,
    }
}

fn share_a_word(left: &str, right: &str) -> bool {
    const SHORTEST_WORD: usize = 3;
    let words = |name| str::split(name, |letter: char| !letter.is_alphanumeric());
    words(left).any(|word| word.len() >= SHORTEST_WORD && words(right).contains(&word))
}
