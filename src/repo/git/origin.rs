//! Where a clone came from, and how much of that it has.

use itertools::Itertools;

use super::Repo;

impl Repo {
    /// Whether the clone was made with only some of its origin's branches.
    pub fn may_lack_branches(&self) -> bool {
        let branches = self.branches().unwrap_or_default().iter();
        let has_origin = self.setting("remote.origin.url").is_some();
        let is_bare = self.work_directory.is_none();
        let fetched = branches.filter(|branch| is_bare || branch.remote.is_some());
        let (pull_requests, named): (Vec<_>, Vec<_>) =
            fetched.partition(|branch| branch.pull_request.is_some());
        // CI fetches a task, and perhaps its base, into an empty repository that follows every branch.
        let is_assembled = !is_bare && self.points_to("refs/remotes/origin/HEAD", "").is_none();
        let is_ci_checkout = is_assembled && self.is_shallow && named.len() <= 2;
        let has_one_task = named.is_empty() && !pull_requests.is_empty();
        let is_single = named.len() <= 1 && (self.is_shallow || is_bare && !self.follows_any());
        has_origin && (self.follows_few_branches() || is_ci_checkout || has_one_task || is_single)
    }

    fn follows_any(&self) -> bool {
        !self.followed_refs().is_empty()
    }

    fn follows_few_branches(&self) -> bool {
        let is_every_branch = |source: &String| matches!(&**source, "refs/*" | "refs/heads/*");
        self.follows_any() && !self.followed_refs().iter().any(is_every_branch)
    }

    /// The refs, or patterns of refs, that `git fetch` asks the origin for.
    fn followed_refs(&self) -> Vec<String> {
        let origin = self
            .handle()
            .ok()
            .and_then(|handle| handle.find_remote("origin").ok());
        origin
            .iter()
            .flat_map(|origin| origin.refspecs())
            .filter(|refspec| refspec.direction() == git2::Direction::Fetch)
            .map(|refspec| String::from_utf8_lossy(refspec.src_bytes()).into_owned())
            .collect_vec()
    }

    /// The command that brings every branch of the origin, with all of its history.
    pub fn fetch_command(&self) -> String {
        let widen = if self.follows_few_branches() {
            "git remote set-branches origin '*' && "
        } else {
            ""
        };
        let deepen = if self.is_shallow { " --unshallow" } else { "" };
        // A bare clone follows no branch.
        let branches = if self.work_directory.is_none() {
            " origin 'refs/heads/*:refs/heads/*'"
        } else {
            ""
        };
        format!("{widen}git fetch{deepen}{branches}")
    }

    /// Where others can get this repository: its origin without any credential, or else its folder.
    pub fn url(&self) -> String {
        match self.setting("remote.origin.url") {
            Some(address) => without_credentials(&address),
            None => {
                let folder = self.work_directory().unwrap_or(&self.git_directory);
                folder.components().as_path().display().to_string()
            }
        }
    }
}

/// Drops every part of an address that can carry a secret: the user, the password, the query and
/// the fragment. The user `git` of an SSH address stays, since the address needs it.
fn without_credentials(address: &str) -> String {
    let (scheme, rest) = match address.find("://") {
        Some(colon) => address.split_at(colon + "://".len()),
        None if address.starts_with(['/', '.']) => return address.to_owned(),
        None => ("", address),
    };
    // A password may hold a slash or a question mark that nobody escaped, and a query an at sign.
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let is_cut_in_password = authority
        .rsplit_once(':')
        .is_some_and(|(_, port)| port.parse::<u16>().is_err() && !authority.contains('@'));
    let searched = if is_cut_in_password { rest } else { authority };
    let (user, place) = rest.split_at(searched.rfind('@').map_or(0, |at| at + 1));
    let is_ssh = scheme.is_empty() || scheme.contains("ssh");
    let user = if is_ssh && user == "git@" { user } else { "" };
    let place = place.split(['?', '#', ';']).next().unwrap_or_default();
    format!("{scheme}{user}{place}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_part_of_an_address_keeps_a_secret() {
        for address in [
            "https://SECRET@example.com/a/b.git",
            "https://user:SECRET@example.com/a/b.git",
            "https://me@example.com:SECRET@example.com/a/b.git",
            "https://user:SE/CR?ET@example.com/a/b.git",
            "https://example.com/a/b.git?token=SECRET",
            "https://example.com/a/b.git?user=a@b&token=SECRET",
            "https://example.com/a/b.git#SECRET",
        ] {
            assert_eq!(without_credentials(address), "https://example.com/a/b.git");
        }
        for (address, expected) in [
            (
                "ssh://git:SECRET@example.com:22/b",
                "ssh://example.com:22/b",
            ),
            ("user:SECRET@example.com:a/b", "example.com:a/b"),
            ("ssh://git@example.com/b", "ssh://git@example.com/b"),
            ("git@example.com:a/b.git", "git@example.com:a/b.git"),
            ("/srv/a@b/c#d", "/srv/a@b/c#d"),
        ] {
            assert_eq!(without_credentials(address), expected);
        }
    }
}
