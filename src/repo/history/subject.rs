//! The title and number of a pull request, as GitHub and GitLab leave them in commit messages.

use std::fmt;

#[derive(Debug, PartialEq, Eq)]
pub struct Subject<'a> {
    pub title: &'a str,
    /// As people write it: `#12` on GitHub, and `!12` on GitLab.
    pub number: Option<&'a str>,
    /// The branch that a merge brought in.
    pub branch: Option<&'a str>,
}

/// The lines of a message without its trailers, such as `Co-authored-by: ...`, which only name people.
pub fn lines_without_trailers(message: &str) -> impl Iterator<Item = &str> {
    let is_trailer = |line: &str| {
        line.split_once(": ")
            .is_some_and(|(key, _)| key.to_lowercase().ends_with("-by"))
    };
    message.lines().filter(move |line| !is_trailer(line))
}

impl<'a> Subject<'a> {
    pub fn of(message: &'a str) -> Self {
        let mut lines = message
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty());
        let first = lines.next().unwrap_or_default();
        let is_reference = |line: &&str| line.starts_with("See merge request ");
        let gitlab_number = lines
            .clone()
            .find(is_reference)
            .and_then(|line| Some(&line[line.rfind('!')?..]));
        let body = lines.find(|line| !is_reference(line));

        if let Some((number, branch)) = first
            .strip_prefix("Merge pull request ")
            .and_then(|rest| rest.split_once(" from "))
        {
            let branch = branch.split_once('/').map_or(branch, |(_owner, name)| name);
            return Self {
                title: body.unwrap_or(branch),
                number: Some(number),
                branch: Some(branch),
            };
        }
        let merged = first
            .strip_prefix("Merge branch '")
            .and_then(|rest| rest.split_once('\''));
        if let (Some((branch, _)), Some(_)) = (merged, gitlab_number) {
            return Self {
                title: body.unwrap_or(branch),
                number: gitlab_number,
                branch: Some(branch),
            };
        }
        // A squashed pull request has its number at the end.
        let squashed = first
            .strip_suffix(')')
            .and_then(|rest| rest.rsplit_once(" ("))
            .filter(|(_, number)| {
                number
                    .strip_prefix(['#', '!'])
                    .is_some_and(|digits| digits.parse::<u32>().is_ok())
            });
        match squashed {
            Some((title, number)) => Self {
                title: title.trim_end(),
                number: Some(number),
                branch: None,
            },
            None => Self {
                title: first,
                number: gitlab_number,
                branch: merged.map(|(branch, _)| branch),
            },
        }
    }

    /// Whether the commit is the merge of a pull request.
    pub fn merges_pull_request(&self) -> bool {
        self.number.is_some() && self.branch.is_some()
    }
}

/// The title in quotation marks, cut to fit in a sentence, and the number.
impl fmt::Display for Subject<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const MAX_CHARACTERS: usize = 48;
        match self.title.char_indices().nth(MAX_CHARACTERS) {
            Some((end, _)) => write!(f, "\"{}…\"", self.title[..end].trim_end())?,
            None => write!(f, "\"{}\"", self.title)?,
        }
        self.number
            .map_or(Ok(()), |number| write!(f, " ({number})"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_land_gives_the_title_and_number() {
        for (message, expected) in [
            (
                "Merge pull request #12 from shop/csv\n\nExport orders",
                "\"Export orders\" (#12)",
            ),
            (
                "Merge pull request #12 from shop/export/csv",
                "\"export/csv\" (#12)",
            ),
            (
                "Export orders (#12)\r\n\r\n* Add a link",
                "\"Export orders\" (#12)",
            ),
            (
                "Merge branch 'csv' into 'main'\n\nExport orders\n\nCloses #3\n\nSee merge request shop/web!12",
                "\"Export orders\" (!12)",
            ),
            ("Export orders (as CSV)", "\"Export orders (as CSV)\""),
        ] {
            assert_eq!(Subject::of(message).to_string(), expected);
        }
    }
}
