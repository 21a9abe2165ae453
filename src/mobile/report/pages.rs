//! A report as JUnit XML, and as one HTML page that needs no other file.

use anyhow::Result;
use base64::{Engine, prelude::BASE64_STANDARD};
use minijinja::{Environment, Value, context};

use super::{Check, Report, word};

impl Report<'_> {
    pub fn to_junit(&self) -> Result<String> {
        self.render("junit.xml", include_str!("junit.xml"))
    }

    pub fn to_html(&self) -> Result<String> {
        self.render("report.html", include_str!("report.html"))
    }

    /// The template's name turns escaping on.
    fn render(&self, name: &str, template: &str) -> Result<String> {
        let summary = &self.summary;
        let values = context! {
            name => self.name,
            summary => summary.to_string(),
            failed => summary.failed,
            skipped => summary.skipped,
            not_run => summary.not_run,
            error => self.error.clone(),
            warnings => self.diagnostics.iter().map(ToString::to_string).collect::<Value>(),
            checks => self.checks.iter().map(check).collect::<Value>(),
        };
        let page = Environment::new().render_named_str(name, template, values)?;
        // XML has no way to write these, even escaped.
        let is_illegal = |it: char| {
            (it.is_control() && !it.is_ascii_whitespace()) || matches!(it, '\x0c' | '\u{fffe}' | '\u{ffff}')
        };
        Ok(page.replace(is_illegal, "\u{fffd}") + "\n")
    }
}

fn check(check: &Check) -> Value {
    let pictures = check.pictures.into_iter().flat_map(|it| {
        [("Before", it.before.as_ref()), ("After", Some(&it.after)), ("Difference", it.difference.as_ref())]
    });
    let picture = |(caption, png): (&str, Option<&Vec<u8>>)| {
        Some(context! { caption, base64 => Value::from_safe_string(BASE64_STANDARD.encode(png?)) })
    };
    context! {
        test => check.test,
        step => check.step,
        title => check.title.clone(),
        status => word(check.status),
        reasons => check.reasons.iter().cloned().collect::<Value>(),
        reproduction => check.reproduction.iter().copied().collect::<Value>(),
        pictures => pictures.filter_map(picture).collect::<Value>(),
    }
}
