//! Reads the XML in which Appium describes a native screen.

use itertools::Itertools;
use roxmltree::{Document, Node};
use rustc_hash::FxHashMap;

use super::{
    picture::Picture,
    rect::Rect,
    view::{Shown, View},
};
use crate::gui::webdriver::{Error, Result};

/// The share of the screen's height that the status bar, with its clock, can take.
const STATUS_BAR: f64 = 0.065;

/// `ignored` is in the driver's units, as the bounds in `source` are.
pub(super) fn parse(source: &str, picture: Picture, ignored: &[Rect]) -> Result<View> {
    let document = Document::parse(source).map_err(|error| {
        Error::Lost(format!(
            "the screen's source is not XML ({error}); for a web app, use --url"
        ))
    })?;
    let screen = picture.bounds();
    // iOS measures in points, and its application element is as wide as the screen.
    let application = document
        .descendants()
        .find(|node| node.has_tag_name("XCUIElementTypeApplication"));
    let scale = application
        .and_then(bounds)
        .filter(|it| it.width > 0.0)
        .map_or(1.0, |it| screen.width / it.width);
    let ignored = ignored.iter().map(|rect| rect.scaled(scale)).collect_vec();
    let is_ignored = |rect: Rect| ignored.iter().any(|it| it.contains(rect.centre()));

    let mut blind = [
        &ignored[..],
        &[Rect {
            height: screen.height * STATUS_BAR,
            ..screen
        }],
    ]
    .concat();
    let keyboard = document
        .descendants()
        .filter(|&node| is_keyboard(node) && !is_hidden(node))
        .find_map(bounds)
        .map(|rect| rect.scaled(scale));
    blind.extend(keyboard);
    let mut elements = Vec::new();
    for (node, path) in with_paths(&document) {
        let (tag, content) = (node.tag_name().name(), content(node));
        let rect = bounds(node).map(|rect| rect.scaled(scale));
        let is_key = node.ancestors().any(is_keyboard);
        if is_key || (content.is_empty() && node.first_element_child().is_some()) {
            continue;
        }
        // iOS does not say which field has the blinking caret, so while it shows a keyboard any may.
        let has_caret = (node.attribute("focused") == Some("true") && tag.ends_with("EditText"))
            || (keyboard.is_some() && (tag.ends_with("Field") || tag.ends_with("TypeTextView")));
        blind.extend(rect.filter(|_| has_caret));
        elements.push(Shown {
            path,
            name: attributes(node, &["resource-id", "name", "id"])
                .next()
                .unwrap_or(tag)
                .to_owned(),
            tag: tag.to_owned(),
            content,
            rect: rect.unwrap_or_default(),
            is_ignored: rect.is_some_and(is_ignored),
            on_screen: !is_hidden(node)
                && rect.is_none_or(|rect| rect.intersection(&screen).is_some()),
            ..Shown::default()
        });
    }
    let mut view = View::new(elements, picture, blind);
    view.keyboard = keyboard;
    Ok(view)
}

/// The foremost navigation bar of an iOS screen.
pub(super) struct NavigationBar {
    pub title: String,
    /// The name and the label of its first button, if it has one.
    pub first_button: Vec<String>,
}

pub(super) fn navigation_bar(source: &str) -> Option<NavigationBar> {
    let document = Document::parse(source).ok()?;
    let bar = document
        .descendants()
        .rfind(|&node| node.has_tag_name("XCUIElementTypeNavigationBar") && !is_hidden(node))?;
    let button = bar
        .descendants()
        .find(|node| node.has_tag_name("XCUIElementTypeButton"));
    let names = button
        .into_iter()
        .flat_map(|button| attributes(button, &["name", "label"]));
    Some(NavigationBar {
        title: bar.attribute("name").unwrap_or_default().to_owned(),
        first_button: names.map(str::to_owned).collect(),
    })
}

fn is_keyboard(node: Node) -> bool {
    node.has_tag_name("XCUIElementTypeKeyboard")
}

fn is_hidden(node: Node) -> bool {
    attributes(node, &["displayed", "visible"]).any(|value| value == "false")
}

/// Each element in document order, with a path such as `/hierarchy1/Button2`.
fn with_paths<'a>(document: &'a Document) -> impl Iterator<Item = (Node<'a, 'a>, String)> {
    let (mut paths, mut counts) = (FxHashMap::<_, String>::default(), FxHashMap::default());
    document
        .descendants()
        .filter(Node::is_element)
        .map(move |node| {
            let (tag, parent) = (
                node.tag_name().name(),
                node.parent().map(|parent| parent.id()),
            );
            let count = counts
                .entry((parent, tag))
                .and_modify(|count| *count += 1)
                .or_insert(1);
            let path = format!(
                "{}/{tag}{count}",
                parent.and_then(|id| paths.get(&id)).map_or("", |path| path)
            );
            paths.insert(node.id(), path.clone());
            (node, path)
        })
}

/// An element's own text, value and state.
fn content(node: Node) -> String {
    const STATES: [(&str, &str, &str); 3] = [
        ("checked", "true", "(checked)"),
        ("selected", "true", "(selected)"),
        ("enabled", "false", "(disabled)"),
    ];
    let states = STATES
        .into_iter()
        .filter_map(|(name, value, word)| (node.attribute(name)? == value).then_some(word));
    attributes(node, &["text", "content-desc", "label", "value"])
        .dedup()
        .chain(states)
        .join(" ")
}

/// The values of those of `names` that the element has.
fn attributes<'a>(node: Node<'a, '_>, names: &[&str]) -> impl Iterator<Item = &'a str> {
    names
        .iter()
        .filter_map(move |&name| node.attribute(name))
        .filter(|value| !value.is_empty())
}

/// Android's `bounds="[left,top][right,bottom]"`, or iOS's four attributes.
fn bounds(node: Node) -> Option<Rect> {
    if let Some(bounds) = node.attribute("bounds") {
        let (x, y, right, bottom) = bounds
            .split(['[', ']', ','])
            .filter_map(|it| it.parse::<f64>().ok())
            .collect_tuple()?;
        return Some(Rect {
            x,
            y,
            width: right - x,
            height: bottom - y,
        });
    }
    let number = |name| node.attribute(name)?.parse().ok();
    Some(Rect {
        x: number("x")?,
        y: number("y")?,
        width: number("width")?,
        height: number("height")?,
    })
}
