//! Every locator that taiti spells must find its element, and no other, in a real browser.

use std::rc::Rc;

use serde_json::json;
use taiti::internals::{
    locators::{
        locator::Locator,
        naming,
        page::{Page, Request},
        run::{Lookup, Purpose},
        source::{COMPUTED, File, Source},
    },
    webdriver::{Driver, Screen, Settings},
};

const PIECES: [&str; 16] = [
    "a", "b", "1", "-", " ", "'", "\"", "\\", "#", ".", "]", "é", "\u{a0}", "<", "&", "🙂",
];

const BUILD: &str = "
    document.body.replaceChildren();
    let parent = document.body;
    for (const [tag, attribute, value, text, goesIn] of arguments[0]) {
        const space = tag === 'svg' ? 'http://www.w3.org/2000/svg' : 'http://www.w3.org/1999/xhtml';
        const node = parent.appendChild(document.createElementNS(space, tag));
        node.setAttribute(attribute, value);
        node.append(text);
        parent = goesIn && ['div', 'label'].includes(tag) ? node : document.body;
    }";

/// The locators that do not find exactly the element with their number.
const MISSES: &str = "
    const all = [...document.querySelectorAll('html, body, body *')];
    const find = (kind, text) => {
        if (kind === 'css') return [...document.querySelectorAll(text)];
        if (kind !== 'xpath') return all.filter((it) => it.getAttribute(kind) === text);
        const found = document.evaluate(text, document, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
        return Array.from({length: found.snapshotLength}, (_, at) => found.snapshotItem(at));
    };
    return arguments[0].filter(([at, kind, text]) => find(kind, text).length !== 1 || find(kind, text)[0] !== all[at]);";

#[test]
#[ignore = "needs Chromium"]
fn every_spelling_finds_only_its_element() {
    let driver = Driver::browser(
        &Settings::default(),
        Screen::Desktop {
            width: 800,
            height: 600,
        },
    )
    .unwrap();
    let source = Rc::new(Source::fixed(
        &File::new(String::new(), String::new()).into(),
        1,
        COMPUTED,
    ));
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..10 {
        let mut node = |_| {
            let mut text = || {
                (0..random.usize(0..4))
                    .map(|_| random.choice(PIECES).unwrap())
                    .collect::<String>()
            };
            let (value, text) = (text(), text());
            let tag = random.choice(["div", "label", "a", "button", "input", "svg"]);
            let attribute =
                random.choice(["id", "name", "class", "data-testid", "href", "placeholder"]);
            json!([tag, attribute, value, text, random.bool()])
        };
        driver
            .execute::<()>(BUILD, &[(0..60).map(&mut node).collect()])
            .unwrap();
        let page = Page::read(&driver, Request::default()).unwrap();
        let mut spelled = Vec::new();
        for style in ["id=a", "css=a", "xpath=//a"] {
            let (locator, source, page) = (Locator::selenium(style), source.clone(), page.clone());
            let lookup = Lookup {
                locator,
                occurrence: 0,
                purpose: Purpose::Act,
                query: Default::default(),
                effort: Default::default(),
                source,
                page,
            };
            for (at, element) in lookup.page.elements.iter().enumerate() {
                let all = naming::replacements(&lookup, element, element)
                    .into_iter()
                    .map(|replacement| replacement.locator)
                    .filter(|locator| locator.kind != "linkText");
                spelled.extend(all.map(|locator| json!([at, locator.kind, locator.text])));
            }
        }
        assert!(spelled.len() > 300);
        assert_eq!(
            driver
                .execute::<serde_json::Value>(MISSES, &[spelled.into()])
                .unwrap(),
            json!([])
        );
    }
}
