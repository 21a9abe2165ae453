//! The score of Kirinuki, Tanno and Natsukawa: a weighted mean of the properties' similarities.

use std::borrow::Cow;

use itertools::Itertools;

use super::ranking::{Candidate, Ranking, Verdict};
use crate::gui::locators::{element::Element, picture};

/// The paper never declines. Its score must reach this, and lead by this much, to be accepted here.
const LEAST: f64 = 0.5;
const LEAD: f64 = 0.01;

/// The largest x, y, height and width among a page's elements, by which differences are divided.
#[derive(Clone, Copy)]
pub struct Extent([f64; 4]);

impl Extent {
    pub fn of(elements: &[Element]) -> Self {
        let largest = |index: usize| {
            elements
                .iter()
                .map(|it| numbers(it)[index])
                .fold(1.0, f64::max)
        };
        Self([0, 1, 2, 3].map(largest))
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
        .filter(|it| allowed(*it))
        .map(candidate)
        .collect();
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    let verdict = match &candidates[..] {
        [best, rest @ ..] if best.score >= LEAST => {
            let next = rest
                .iter()
                .find(|it| !elements[it.index].is_nested_with(&elements[best.index]));
            if next.is_some_and(|it| best.score - it.score < LEAD) {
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
        all.iter().map(|it| it.weight * it.value).sum::<f64>()
            / all.iter().map(|it| it.weight).sum::<f64>()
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
        ("xpath", 4.0, |it| it.xpath.as_str().into(), string),
        (
            "image",
            4.0,
            |it| it.thumbnail.as_str().into(),
            picture::similarity,
        ),
        ("id", 3.0, |it| it.id.as_str().into(), string),
        ("text", 3.0, |it| it.text.as_str().into(), string),
        ("name", 2.0, |it| it.name.as_str().into(), string),
        ("value", 2.0, |it| it.value.as_str().into(), string),
        ("css", 2.0, |it| css(it).into(), string),
        (
            "neighbour text",
            2.0,
            |it| it.neighbor_text.as_str().into(),
            string,
        ),
        ("alt", 2.0, |it| it.alt.as_str().into(), string),
        ("src", 2.0, |it| it.src.as_str().into(), string),
        ("href", 2.0, |it| it.href.as_str().into(), string),
        ("onclick", 2.0, |it| it.onclick.as_str().into(), string),
        ("class", 1.5, |it| it.class.as_str().into(), string),
        ("type", 1.0, |it| it.input_type.as_str().into(), category),
        ("tag", 1.0, |it| it.tag.as_str().into(), category),
        ("target", 1.0, |it| it.target.as_str().into(), category),
        ("size", 1.0, |it| it.size.as_str().into(), size),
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
    let places = ["x", "y", "height", "width"]
        .into_iter()
        .enumerate()
        .map(|(index, property)| {
            let value = number(numbers(old)[index], numbers(new)[index], extent.0[index]);
            Similarity {
                property,
                weight: 1.0,
                value,
            }
        });
    texts.chain(places).collect()
}

fn numbers(element: &Element) -> [f64; 4] {
    [element.x, element.y, element.height, element.width]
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
    rapidfuzz::distance::levenshtein::normalized_similarity(old.chars(), new.chars())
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
            let of = |name| all.iter().find(|it| it.property == name).unwrap().value;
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
