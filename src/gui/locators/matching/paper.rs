//! The score of Kirinuki, Tanno and Natsukawa: a weighted mean of the properties' similarities.

use std::borrow::Cow;

use itertools::Itertools;

use super::ranking::{Candidate, Ranking, Verdict};
use crate::gui::locators::{element::Element, picture};

/// The paper never declines. Its score must reach this, and lead by this much, to be accepted here.
const LEAST: f64 = 0.5;
const LEAD: f64 = 0.01;

/// The numbers that say where an element is and how large, by their names.
type Measure = (&'static str, fn(&Element) -> f64);
const MEASURES: [Measure; 4] = [
    ("x", |element| element.x),
    ("y", |element| element.y),
    ("height", |element| element.height),
    ("width", |element| element.width),
];

/// The largest of each measure among a page's elements, by which differences are divided.
#[derive(Clone, Copy)]
pub struct Extent([f64; MEASURES.len()]);

impl Extent {
    pub fn of(elements: &[Element]) -> Self {
        Self(MEASURES.map(|(_, measure)| elements.iter().map(measure).fold(1.0, f64::max)))
    }
}

/// How far one property agrees.
pub struct Similarity {
    pub property: &'static str,
    pub weight: f64,
    pub value: f64,
}

/// Ranks the `allowed` elements by their [`scores`].
pub fn rank(scores: &[f64], elements: &[Element], allowed: impl Fn(usize) -> bool) -> Ranking {
    let candidate = |index| Candidate {
        index,
        score: scores[index],
    };
    let mut candidates: Vec<_> = (0..scores.len())
        .filter(|index| allowed(*index))
        .map(candidate)
        .collect();
    candidates.sort_by(|left, right| right.score.total_cmp(&left.score));
    let verdict = match &candidates[..] {
        [best, rest @ ..] if best.score >= LEAST => {
            let next = rest
                .iter()
                .find(|other| !elements[other.index].is_nested_with(&elements[best.index]));
            if next.is_some_and(|next| best.score - next.score < LEAD) {
                Verdict::Close
            } else {
                Verdict::Accepted
            }
        }
        _ => Verdict::Gone,
    };
    Ranking {
        candidates,
        verdict,
    }
}

/// The score of each of a page's elements as the successor of `old`.
pub fn scores(old: &Element, elements: &[Element]) -> Vec<f64> {
    let extent = Extent::of(elements);
    let score = |new| {
        let all = similarities(old, new, extent);
        all.iter()
            .map(|similarity| similarity.weight * similarity.value)
            .sum::<f64>()
            / all.iter().map(|similarity| similarity.weight).sum::<f64>()
    };
    elements.iter().map(score).collect()
}

/// Every property that at least one of the two elements has.
pub fn similarities(old: &Element, new: &Element, extent: Extent) -> Vec<Similarity> {
    type Property = (
        &'static str,
        f64,
        fn(&Element) -> Cow<'_, str>,
        fn(&str, &str) -> f64,
    );
    const PROPERTIES: [Property; 17] = [
        (
            "xpath",
            4.0,
            |element| element.xpath.as_str().into(),
            string,
        ),
        (
            "image",
            4.0,
            |element| element.thumbnail.as_str().into(),
            picture::similarity,
        ),
        ("id", 3.0, |element| element.id.as_str().into(), string),
        ("text", 3.0, |element| element.text.as_str().into(), string),
        ("name", 2.0, |element| element.name.as_str().into(), string),
        (
            "value",
            2.0,
            |element| element.value.as_str().into(),
            string,
        ),
        ("css", 2.0, |element| css(element).into(), string),
        (
            "neighbour text",
            2.0,
            |element| element.neighbor_text.as_str().into(),
            string,
        ),
        ("alt", 2.0, |element| element.alt.as_str().into(), string),
        ("src", 2.0, |element| element.src.as_str().into(), string),
        ("href", 2.0, |element| element.href.as_str().into(), string),
        (
            "onclick",
            2.0,
            |element| element.onclick.as_str().into(),
            string,
        ),
        (
            "class",
            1.5,
            |element| element.class.as_str().into(),
            string,
        ),
        (
            "type",
            1.0,
            |element| element.input_type.as_str().into(),
            category,
        ),
        ("tag", 1.0, |element| element.tag.as_str().into(), category),
        (
            "target",
            1.0,
            |element| element.target.as_str().into(),
            category,
        ),
        ("size", 1.0, |element| element.size.as_str().into(), size),
    ];
    let texts = PROPERTIES
        .into_iter()
        .filter_map(|(property, weight, read, compare)| {
            let (old, new) = (read(old), read(new));
            (!old.is_empty() || !new.is_empty()).then(|| Similarity {
                property,
                weight,
                value: compare(&old, &new),
            })
        });
    let Extent(extents) = extent;
    let places = MEASURES
        .into_iter()
        .zip(extents)
        .map(|((property, measure), largest)| Similarity {
            property,
            weight: 1.0,
            value: number(measure(old), measure(new), largest),
        });
    texts.chain(places).collect()
}

/// The paper does not say which selector it compares. This is the element's own.
fn css(element: &Element) -> String {
    let id = (!element.id.is_empty()).then(|| format!("#{}", element.id));
    let classes = element
        .class
        .split_whitespace()
        .map(|class| format!(".{class}"));
    match id.into_iter().chain(classes).join("") {
        marks if marks.is_empty() => marks,
        marks => format!("{}{marks}", element.tag),
    }
}

fn string(old: &str, new: &str) -> f64 {
    // The distance costs the product of the lengths, and XPaths share a long start that adds nothing to it.
    let pairs = old.chars().zip(new.chars());
    let shared: usize = pairs
        .take_while(|(old, new)| old == new)
        .map(|(old, _)| old.len_utf8())
        .sum();
    let longest = old.chars().count().max(new.chars().count()).max(1);
    1.0 - strsim::levenshtein(&old[shared..], &new[shared..]) as f64 / longest as f64
}

fn category(old: &str, new: &str) -> f64 {
    f64::from(old == new)
}

fn number(old: f64, new: f64, largest: f64) -> f64 {
    (1.0 - (old - new).abs() / largest).max(0.0)
}

fn size(old: &str, new: &str) -> f64 {
    match (old.parse::<u32>(), new.parse::<u32>()) {
        (Ok(old), Ok(new)) => number(old.into(), new.into(), old.max(new).max(1).into()),
        _ => category(old, new),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn field(id: &str, name: &str, input_type: &str, y: f64, neighbor_text: &str) -> Element {
        let (id, name, input_type, neighbor_text) = (
            id.into(),
            name.into(),
            input_type.into(),
            neighbor_text.into(),
        );
        Element {
            id,
            name,
            input_type,
            y,
            neighbor_text,
            ..Element::default()
        }
    }

    #[test]
    fn similarities_are_those_of_table_4() {
        let old = field("modlgn_username", "username", "text", 186.0, "Username");
        let row = |new: Element| {
            let all = similarities(&old, &new, Extent([500.0; 4]));
            let of = |name| {
                all.iter()
                    .find(|similarity| similarity.property == name)
                    .unwrap()
                    .value
            };
            ["id", "name", "type", "y", "neighbour text"]
                .map(|name| format!("{:.2}", of(name)))
                .join(" ")
        };
        let first = field("mod-login-username", "username", "text", 216.0, "User Name");
        let second = field(
            "mod-login-password",
            "passwd",
            "password",
            257.0,
            "Password",
        );
        assert_eq!(row(first), "0.78 1.00 1.00 0.94 0.78");
        assert_eq!(row(second), "0.33 0.00 0.00 0.86 0.00");
    }
}
