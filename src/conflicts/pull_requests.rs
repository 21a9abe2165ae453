//! Reads the open pull requests, as `gh pr list --json` or `glab mr list --output json` prints them.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{
    base::document,
    repo::git::{Branch, Id, Repo},
};

const HOW_TO_LIST: &str = "save the output of `gh pr list --limit 1000 --json \
    number,title,author,headRefName,headRefOid,baseRefName,isDraft,isCrossRepository,url`, or of \
    `glab mr list --output json`";

#[derive(Clone, Default, Serialize)]
pub struct PullRequest {
    pub number: u64,
    pub title: Option<String>,
    pub author: Option<String>,
    pub url: Option<String>,
    #[serde(rename = "draft")]
    pub is_draft: bool,
    #[serde(rename = "fork")]
    pub is_from_fork: bool,
    /// The branch that it asks to be merged into.
    pub base: Option<String>,
    /// The branch that holds its work, in its own repository.
    #[serde(skip)]
    pub head: Option<String>,
    #[serde(skip)]
    pub commit: Option<String>,
    #[serde(skip)]
    pub is_by_bot: bool,
    /// Whether it is one of GitLab's merge requests.
    #[serde(skip)]
    pub is_merge_request: bool,
}

/// One entry of either tool's list. Each field has gh's name first, then glab's.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a pull request")]
struct Listed {
    number: Option<u64>,
    iid: Option<u64>,
    title: Option<String>,
    state: Option<String>,
    author: Option<Author>,
    #[serde(alias = "web_url")]
    url: Option<String>,
    #[serde(alias = "source_branch")]
    head_ref_name: Option<String>,
    #[serde(alias = "sha")]
    head_ref_oid: Option<String>,
    #[serde(alias = "target_branch")]
    base_ref_name: Option<String>,
    #[serde(alias = "draft")]
    is_draft: Option<bool>,
    is_cross_repository: Option<bool>,
    #[serde(rename = "source_project_id")]
    source_project: Option<u64>,
    #[serde(rename = "target_project_id")]
    target_project: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default, expecting = "an author with a name or a login")]
struct Author {
    name: Option<String>,
    #[serde(alias = "username")]
    login: Option<String>,
    #[serde(alias = "bot")]
    is_bot: Option<bool>,
}

/// The pull requests in `json` that are open. `file` is the place to show in an error.
pub fn parse(json: &str, file: &str) -> Result<Vec<PullRequest>> {
    ensure!(
        json.trim_start().starts_with('['),
        "{file}: this is not a JSON list of pull requests; {HOW_TO_LIST}"
    );
    let listed: Vec<Listed> = document::from_json(json, file)?;
    let mut open = Vec::new();
    for (place, entry) in (1..).zip(listed) {
        let state = entry.state.as_deref().unwrap_or_default().to_lowercase();
        if !matches!(state.as_str(), "closed" | "merged") {
            let pull_request = PullRequest::new(entry)
                .with_context(|| format!("{file}: entry {place} has no `number`; {HOW_TO_LIST}"))?;
            open.push(pull_request);
        }
    }
    open.sort_by_key(|pull_request| pull_request.number);
    open.dedup_by_key(|pull_request| pull_request.number);
    Ok(open)
}

impl PullRequest {
    fn new(listed: Listed) -> Option<Self> {
        let filled = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        let author = listed.author.unwrap_or_default();
        // gh gives an app, such as Dependabot, the login `app/dependabot`.
        let is_app = author
            .login
            .as_ref()
            .is_some_and(|login| login.starts_with("app/"));
        Some(Self {
            number: listed.number.or(listed.iid)?,
            title: filled(listed.title),
            author: filled(author.name).or(filled(author.login)),
            url: filled(listed.url),
            is_draft: listed.is_draft.unwrap_or(false),
            is_from_fork: listed
                .is_cross_repository
                .unwrap_or(listed.source_project != listed.target_project),
            base: filled(listed.base_ref_name),
            head: filled(listed.head_ref_name),
            commit: filled(listed.head_ref_oid),
            is_by_bot: author.is_bot.unwrap_or(false) || is_app,
            is_merge_request: listed.number.is_none(),
        })
    }

    /// `#7`, or `!7` on GitLab.
    pub fn label(&self) -> String {
        format!(
            "{}{}",
            if self.is_merge_request { '!' } else { '#' },
            self.number
        )
    }

    /// Its work as a branch, unless this clone lacks its commits.
    pub fn branch(&self, repo: &Repo) -> Result<Option<Branch>> {
        let is_id = |text: &&String| text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let listed = self.commit.iter().find(is_id).and_then(|id| repo.find(id));
        // A fork's branch has nothing to do with ours of the same name.
        let head = self.head.as_ref().filter(|_| !self.is_from_fork);
        let fetched = head.and_then(|head| repo.tips_of(head).pop());
        // The list and the fetch were made at different moments, so either may be the newer.
        let mut tip: Option<Id> = None;
        for other in [listed, fetched, repo.pull_request_head(self.number)]
            .into_iter()
            .flatten()
        {
            if tip.map_or(Ok(true), |known| repo.contains(other, known))? {
                tip = Some(other);
            }
        }
        let own_name = format!("pull/{}", self.number);
        Ok(tip.map(|tip| Branch {
            short_name: head.cloned().unwrap_or_else(|| own_name.clone()),
            name: own_name,
            remote: Some("origin".to_owned()),
            tip,
            pull_request: Some(self.number),
        }))
    }

    /// The refspec that fetches its commits.
    pub fn refspec(&self) -> String {
        let folder = if self.is_merge_request {
            "merge-requests"
        } else {
            "pull"
        };
        format!(
            "+refs/{folder}/{0}/head:refs/{folder}/{0}/head",
            self.number
        )
    }
}
