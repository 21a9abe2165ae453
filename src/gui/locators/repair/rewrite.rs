//! Works out the edits that put a replacement in a locator's place.

use std::{ops::Range, rc::Rc};

use crate::gui::locators::{
    edit::Edit,
    locator::{Dialect, Locator},
    quoting::Quoting,
    recording::Use,
    run::{Lookup, Replacement},
    source::{Call, File},
};

const UNWRITABLE: &str = "nothing that can be written here finds only that element";

/// Takes the first match, and still prefers a whole caption to a part of one, as the default does.
const FIRST_MATCH: &str = ", match: :prefer_exact";

pub struct Rewrite<'a> {
    pub lookup: &'a Lookup,
    pub recorded: &'a Use,
}

impl Rewrite<'_> {
    /// The edits, or why there can be none.
    pub fn edits(&self, new: &Replacement) -> Result<Vec<Edit>, &'static str> {
        let old = &self.lookup.locator;
        let changes_kind = old.dialect == Dialect::Capybara && new.locator.kind != old.kind;
        if changes_kind && new.locator.is_css() {
            return Ok(vec![self.find_and_click(&new.locator)?]);
        }
        let mut edits = Vec::new();
        if new.locator.written() != old.written() {
            let source = &self.lookup.source;
            let span = source.span.clone()?;
            let text = span
                .quoting
                .quote(&new.locator.written())
                .ok_or(UNWRITABLE)?;
            edits.push(self.edit(&source.file, span.range, text));
        }
        if changes_kind {
            edits.push(self.rename_method(&new.locator.kind)?);
        }
        if new.takes_first {
            let call = self.call()?;
            let end = call.options_end.ok_or(UNWRITABLE)?;
            edits.push(self.edit(&call.file, end..end, FIRST_MATCH.into()));
        }
        Ok(edits)
    }

    /// `click_on` finds links and buttons, so it is safe in a step that other scenarios share.
    /// Capybara has no such form of `have_link`, so that is changed only where it serves one locator.
    fn rename_method(&self, kind: &str) -> Result<Edit, &'static str> {
        let call = self.call()?;
        let method = &call.file.text[call.method.clone()];
        let renamed = match (method.starts_with("click_"), kind) {
            (true, "link_or_button") => "click_on".into(),
            (_, "link" | "button") if call.holds_literal => {
                method.replace(&self.lookup.locator.kind, kind)
            }
            _ => return Err(UNWRITABLE),
        };
        Ok(self.edit(&call.file, call.method.clone(), renamed))
    }

    /// Turns `click_link "Add"` into `find("a.add").click`.
    fn find_and_click(&self, selector: &Locator) -> Result<Edit, &'static str> {
        let call = self.call()?;
        let is_click = call.file.text[call.method.clone()].starts_with("click_");
        if !(is_click && call.holds_literal && call.has_one_argument) {
            return Err(UNWRITABLE);
        }
        let (quote, quoting) = match self.lookup.source.span.clone()?.quoting {
            Quoting::SINGLE_QUOTES if !selector.text.contains('\'') => {
                ('\'', Quoting::SINGLE_QUOTES)
            }
            _ => ('"', Quoting::DOUBLE_QUOTES),
        };
        let text = quoting.quote(&selector.text).ok_or(UNWRITABLE)?;
        let rewritten = format!("find({quote}{text}{quote}).click");
        Ok(self.edit(&call.file, call.method.start..call.end, rewritten))
    }

    fn call(&self) -> Result<&Call, &'static str> {
        self.lookup.source.call.as_ref().ok_or(UNWRITABLE)
    }

    fn edit(&self, file: &Rc<File>, range: Range<usize>, text: String) -> Edit {
        // A recording knows only the file in which the locator was written.
        let has_changed = file.path == self.recorded.path && file.digest != self.recorded.digest;
        Edit {
            file: file.clone(),
            range,
            text,
            is_as_recorded: !has_changed,
        }
    }
}
