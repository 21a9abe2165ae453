//! Writes the support file: `support.rb`, a framework's hooks, and `page.js` after them.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};

use super::framework::{Framework, Suite};
use crate::{
    base::text,
    gui::locators::{edit, page, quoting::Quoting},
};

const SUPPORT: &str = include_str!("support.rb");
const SIGNATURE: &str = "# Written by `taiti locators record`";

/// Writes the suite's support file, and tells whether that changed it.
pub fn install(suite: &Suite, captures: &Path) -> Result<bool> {
    let hooks = match suite.framework {
        Framework::Cucumber => include_str!("hooks/cucumber.rb"),
        Framework::RSpec => include_str!("hooks/rspec.rb"),
        Framework::Minitest => include_str!("hooks/minitest.rb"),
    };
    let captures = Quoting::SINGLE_QUOTES
        .quote(&captures.to_string_lossy())
        .context("--recordings has a control character")?;
    let wanted = format!(
        "{}{}\n__END__\n{}",
        SUPPORT.replace(".taiti/locators/captures", &captures),
        hooks.trim_start_matches("# frozen_string_literal: true\n"),
        page::SCRIPT
    );
    if let Ok(present) = fs::read(&suite.support) {
        let present = text::decode(&present).replace("\r\n", "\n");
        if present == wanted {
            return Ok(false);
        }
        ensure!(
            present.contains(SIGNATURE),
            "{} is not taiti's; name another file with --support",
            suite.support.display()
        );
    }
    edit::save(&suite.support, &wanted).map(|()| true)
}
