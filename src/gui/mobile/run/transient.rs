//! Tells what a web page may lose when it is left and loaded again from what it must keep.
//!
//! Nobody expects a flash message, an open popup or an unfolded section to outlast a reload. What
//! the user entered, and everything else that the page says, must.

use rustc_hash::FxHashSet;

use super::{
    oracle::Comparison,
    view::{Role, Shown, View},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Transient {
    /// Only messages went.
    Messages,
    /// Something opened or closed, or a password was cleared.
    Widgets,
}

/// What kind of thing differs between the views, if only transient things do.
///
/// What went moves all that is below it, so the whole pages are compared, and not their pictures.
pub(super) fn explain(comparison: &Comparison) -> Option<Transient> {
    let Comparison { before, after, .. } = *comparison;
    let matching = comparison.matching(|_| true);
    let (mut gone, mut new) = (matching.gone, matching.new);
    if matching.shared.is_empty() || (gone.is_empty() && new.is_empty()) {
        return None;
    } else if new.is_empty() && gone.iter().all(|element| element.role == Role::Message) {
        return Some(Transient::Messages);
    }

    let was_reloaded = before.page.loaded_at != after.page.loaded_at;
    for elements in [&mut gone, &mut new] {
        elements.retain(|element| !(was_reloaded && element.role == Role::Unrestored));
    }
    // A label such as "Show" may change along with its section, but not alone.
    let is_toggle = |element: &&Shown| element.role == Role::Toggle;
    if !gone.is_empty() && gone.iter().chain(&new).all(is_toggle) {
        return None;
    }
    gone.retain(|element| !is_toggle(element));
    new.retain(|element| !is_toggle(element));

    let new_paths: FxHashSet<_> = new.iter().map(|element| &element.path).collect();
    if gone.iter().any(|element| new_paths.contains(&element.path)) {
        // Something stayed where it was, and now says something else.
        return None;
    }
    // A message that appears is not among these, as it may well tell of an error.
    gone.retain(|element| {
        element.is_edited || !matches!(element.role, Role::Message | Role::Popup)
    });
    new.retain(|element| element.role != Role::Popup);

    // What is left may be a section that a tap folded or unfolded, and that the page marks in no
    // way. Where some things are hidden and others shown, it is another screen.
    let may_be_folded = was_reloaded && before.page.was_tapped;
    let is_explained = match (&gone[..], &new[..]) {
        ([], []) => true,
        (gone, []) => may_be_folded && hides(after, gone),
        ([], new) => may_be_folded && hides(before, new),
        _ => false,
    };
    is_explained.then_some(Transient::Widgets)
}

/// Whether `view` holds all of these elements without drawing them.
fn hides(view: &View, elements: &[&Shown]) -> bool {
    let hidden: FxHashSet<_> = view
        .page
        .hidden
        .iter()
        .map(|element| (&element.tag, &element.content))
        .collect();
    elements.iter().all(|element| {
        element.role != Role::Message && hidden.contains(&(&element.tag, &element.content))
    })
}
