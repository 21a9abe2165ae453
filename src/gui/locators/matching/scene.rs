//! A page as a user sees it: nested elements that look like one, such as an item, its link and
//! the link's `<span>`, are one widget. The idea is VON Similo's (Nass et al.).

use rustc_hash::FxHashMap;

use super::{
    measure::{self, Rarity},
    profile::Profile,
    signals::Signals,
};
use crate::gui::locators::element::Element;

/// Nested boxes that share this much of their area look like one.
const SAME_BOX: f64 = 0.7;

pub struct Scene<'a> {
    pub elements: &'a [Element],
    pub profiles: Vec<Profile<'a>>,
    /// The indices of each widget's elements.
    pub widgets: Vec<Vec<usize>>,
    /// For each element, its widget.
    pub widget_of: Vec<usize>,
    rarity: Rarity,
}

impl<'a> Scene<'a> {
    pub fn new(elements: &'a [Element]) -> Self {
        let profiles: Vec<_> = elements.iter().map(Profile::new).collect();
        let widgets = widgets(&profiles);
        let mut widget_of = vec![0; elements.len()];
        for (widget, members) in widgets.iter().enumerate() {
            members
                .iter()
                .for_each(|member| widget_of[*member] = widget);
        }
        Self {
            elements,
            widgets,
            widget_of,
            rarity: Rarity::of(&profiles),
            profiles,
        }
    }

    pub fn has_a_mark_of(&self, old: &Profile, widget: usize) -> bool {
        self.widgets[widget]
            .iter()
            .any(|member| measure::is_recognizable(old, &self.profiles[*member]))
    }

    /// Each signal at its best over the widget's elements, as a redesign moves properties
    /// between them.
    pub fn measure(&self, old: &Profile, widget: usize) -> Signals {
        let each = self.widgets[widget]
            .iter()
            .map(|member| measure::measure(old, &self.profiles[*member], &self.rarity));
        each.reduce(Signals::raise_to).unwrap_or(Signals::ZERO)
    }

    /// The widget's elements, with the one that best stands for `old` first. Failing all else that
    /// is the innermost, as a click on it reaches the others too.
    pub fn members(&self, old: &Element, widget: usize) -> Vec<usize> {
        let fitness = |index: &usize| {
            let new = &self.elements[*index];
            let size = measure::ratio(old.width * old.height, new.width * new.height);
            std::cmp::Reverse((
                new.tag == old.tag,
                measure::same_role(old, new),
                old.role().is_control() && new.role().is_control(),
                new.tag != "div",
                new.tag == old.tag && !old.class.is_empty() && new.class == old.class,
                if new.tag == old.tag {
                    (size * 1000.0) as u32
                } else {
                    0
                },
                new.xpath.len(),
            ))
        };
        let mut members = self.widgets[widget].clone();
        members.sort_by_cached_key(fitness);
        members
    }
}

fn widgets(profiles: &[Profile]) -> Vec<Vec<usize>> {
    let by_path: FxHashMap<_, _> = profiles
        .iter()
        .zip(0..)
        .map(|(profile, index)| (&*profile.element.xpath, index))
        .collect();
    let mut twins = vec![Vec::new(); profiles.len()];
    for (index, profile) in profiles.iter().enumerate() {
        let path = &profile.element.xpath;
        let parent: Option<&usize> = path
            .rmatch_indices('/')
            .find_map(|(end, _)| by_path.get(&path[..end]));
        if let Some(&parent) = parent.filter(|parent| look_alike(&profiles[**parent], profile)) {
            twins[parent].push(index);
        }
    }
    // Of several children that fill their parent, only one with the parent's text is its twin.
    let mut inner = vec![None; profiles.len()];
    let mut is_outermost = vec![true; profiles.len()];
    for (parent, mut children) in twins.into_iter().enumerate() {
        if children.len() > 1 {
            children.retain(|child| same_text(&profiles[parent], &profiles[*child]));
        }
        if let [child] = children[..] {
            (inner[parent], is_outermost[child]) = (Some(child), false);
        }
    }
    let chain =
        |outermost| std::iter::successors(Some(outermost), |outer: &usize| inner[*outer]).collect();
    (0..profiles.len())
        .filter(|index| is_outermost[*index])
        .map(chain)
        .collect()
}

fn same_text(outer: &Profile, inner: &Profile) -> bool {
    !outer.text.is_empty() && outer.text == inner.text
}

fn look_alike(outer: &Profile, inner: &Profile) -> bool {
    if same_text(outer, inner) {
        return true;
    }
    let (outer, inner) = (outer.element, inner.element);
    let across = (outer.x + outer.width).min(inner.x + inner.width) - outer.x.max(inner.x);
    let down = (outer.y + outer.height).min(inner.y + inner.height) - outer.y.max(inner.y);
    let shared = across.max(0.0) * down.max(0.0);
    shared > SAME_BOX * (outer.width * outer.height + inner.width * inner.height - shared)
}
