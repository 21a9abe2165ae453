//! Paths as the user types them, from any folder of the work tree.

use std::path::Path;

use super::workspace::Workspace;

impl Workspace {
    /// The ways to read a path that the user typed: from their folder, and from the top.
    pub fn readings(&self, typed: &str) -> [String; 2] {
        let absolute = Path::new(typed)
            .is_absolute()
            .then(|| Path::new(typed).canonicalize().unwrap_or(typed.into()));
        let inner = absolute.and_then(|path| {
            Some(
                path.strip_prefix(self.repo.work_directory()?)
                    .ok()?
                    .to_str()?
                    .to_owned(),
            )
        });
        let prefix = if inner.is_some() { "" } else { &self.prefix };
        [prefix, ""].map(|prefix| {
            let mut parts = Vec::new();
            for part in prefix
                .split('/')
                .chain(inner.as_deref().unwrap_or(typed).split(['/', '\\']))
            {
                match part {
                    "" | "." => {}
                    ".." if !parts.is_empty() => _ = parts.pop(),
                    _ => parts.push(part),
                }
            }
            parts.join("/")
        })
    }
}
