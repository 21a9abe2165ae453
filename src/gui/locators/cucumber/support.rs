//! Puts `support.rb` where Cucumber will load it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};

use crate::{
    base::text,
    gui::locators::{edit, page, quoting::Quoting, source},
};

const SUPPORT: &str = include_str!("support.rb");
const SIGNATURE: &str = "# Written by `taiti locators record`";

/// Where Cucumber will load the support file for the tests at `feature`.
pub fn support_path(feature: &Path) -> PathBuf {
    // An absolute path is not followed above the working directory.
    let feature = PathBuf::from(source::relative(feature));
    let mut folders = feature.ancestors().filter(|it| it.is_dir());
    let root = folders
        .clone()
        .find(|it| it.join("support").is_dir())
        .or(folders.find(|it| it.ends_with("features")));
    root.unwrap_or(Path::new("features"))
        .join("support/taiti_locators.rb")
}

/// Writes the support file, and tells whether that changed it.
pub fn install(path: &Path, captures: &Path) -> Result<bool> {
    let quoting = Quoting::Ruby {
        open: '\'',
        close: '\'',
        interpolates: false,
    };
    let captures = quoting
        .quote(&captures.to_string_lossy())
        .context("--recordings has a control character")?;
    let wanted = format!(
        "{}\n__END__\n{}",
        SUPPORT.replace(".taiti/locators/captures", &captures),
        page::SCRIPT
    );
    if let Ok(present) = fs::read(path) {
        let present = text::decode(&present).replace("\r\n", "\n");
        if present == wanted {
            return Ok(false);
        }
        ensure!(
            present.contains(SIGNATURE),
            "{} is not taiti's; name another file with --support",
            path.display()
        );
    }
    edit::save(path, &wanted).map(|()| true)
}
