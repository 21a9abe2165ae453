//! Looks up views, partials and locale keys.

use itertools::Itertools;

use super::{Lookup, Outcome, builtin::Builtin};
use crate::{
    conflicts::breaks::shelf::Shelf,
    rails::{
        layout::{self, Area},
        view_name,
    },
    syntax::{
        Name,
        outline::{Defined, Key, Use, Used},
    },
};

/// Each release of Rails, and many gems, add messages here.
const ERROR_MESSAGES: &str = "errors.messages.";

impl Lookup<'_> {
    pub(super) fn view(&self, used: &Use) -> Outcome {
        let is_in_controller =
            self.area_of(self.file) == Area::Controller || self.file.path.contains("/mailers/");
        let written = match used.what {
            Used::RenderedObject => {
                let singular = self.inflector().singularize(&used.name);
                format!("{}/{singular}", self.inflector().pluralize(&singular))
            }
            Used::Layout if is_in_controller && !used.name.starts_with("layouts/") => {
                format!("layouts/{}", used.name)
            }
            _ => used.name.to_string(),
        };
        let is_partial = match used.what {
            Used::Render => !is_in_controller && !self.file.path.starts_with("spec/views/"),
            Used::Layout => !is_in_controller,
            Used::Template => false,
            _ => true,
        };
        let file_name = format!(
            "{}{}",
            if is_partial { "_" } else { "" },
            layout::file_name(&written)
        );
        let folders = match written.rsplit_once('/') {
            Some((folder, _)) => vec![folder.trim_start_matches('/').to_owned()],
            None => self.own_view_folders(used.scope),
        };
        let mut names = folders.iter().map(|folder| format!("{folder}/{file_name}"));
        if let Some(name) = names.find(|name| self.has_view(name)) {
            return Outcome::found(&name, "");
        }
        // A bare name is found through whichever controller renders the page.
        let is_anywhere = used.what == Used::RenderedObject
            || !written.contains('/') && !is_in_controller && self.own_controller_class().is_none();
        let ending = match (is_anywhere, folders.first()) {
            (false, Some(folder)) => format!("/{folder}/{file_name}"),
            _ => format!("/{file_name}"),
        };
        let views = self.world.versions(Shelf::Views);
        let mut elsewhere = views
            .iter()
            .filter(|(path, _)| layout::stem(path).ends_with(&ending))
            .peekable();
        let may_be_elsewhere = elsewhere.peek().is_some()
            && (is_anywhere
                || elsewhere.any(|(path, _)| view_name(path).is_none())
                || self.has_other_view_roots());
        let top_folder = folders.first().and_then(|folder| folder.split('/').next());
        if may_be_elsewhere || top_folder.is_some_and(|folder| self.has_gem_like(folder)) {
            return Outcome::Unknown;
        }
        Outcome::Missing
    }

    pub(super) fn has_view(&self, name: &str) -> bool {
        self.world.has_path(Shelf::Views, |path| {
            path.contains(name) && view_name(path) == Some(name)
        })
    }

    fn has_other_view_roots(&self) -> bool {
        self.world.files(Shelf::Code).iter().any(|file| {
            let mut uses = file.outline.uses.iter();
            uses.any(|used| ["prepend_view_path", "append_view_path"].contains(&used.name.as_str()))
        })
    }

    /// The controller or mailer that this file defines or tests, or whose view it is.
    pub(super) fn own_controller_class(&self) -> Option<Name> {
        let class = match self.own_controller()? {
            mailer if mailer.ends_with("_mailer") => self.inflector().camelize(mailer).into(),
            controller => self.controller_class(controller),
        };
        (!self.openings(&class).is_empty()).then_some(class)
    }

    /// The folders in which a bare name is looked for from this file.
    fn own_view_folders(&self, scope: usize) -> Vec<String> {
        let class = self.file.outline.nesting(scope).next().map(Name::from);
        let class = class.or_else(|| self.own_controller_class());
        let inherited = class
            .iter()
            .flat_map(|class| self.view_folders(class, true));
        let own = self.own_controller().map(str::to_owned);
        own.into_iter()
            .chain(inherited)
            .chain(["application".to_owned()])
            .unique()
            .collect()
    }

    /// The folders of a controller's or mailer's views, with those of its ancestors.
    pub(super) fn view_folders(&self, class: &Name, with_descendants: bool) -> Vec<String> {
        let family = self.family(std::slice::from_ref(class), with_descendants);
        let classes = family.classes.iter().filter(|class| !class.is_module);
        let names = classes.map(|class| self.inflector().underscore(&class.name));
        names
            .map(|name| name.trim_end_matches("_controller").to_owned())
            .collect()
    }

    pub(super) fn locale_key(&self, written: &str, method: &str) -> Outcome {
        let keys = match (
            written.starts_with('.'),
            view_name(&self.file.path),
            self.lazy_scope(),
        ) {
            (false, ..) => vec![written.to_owned()],
            (true, Some(view), _) => vec![format!(
                "{}{written}",
                view.replace("/_", ".").replace('/', ".")
            )],
            (true, None, Some(scope)) => vec![
                format!("{scope}.{method}{written}"),
                format!("{scope}{written}"),
            ],
            (true, None, None) => return Outcome::Unknown,
        };
        let languages = [self.world.library.language(), "en"];
        let defined = |key: &str, is_wanted: fn(&Defined) -> bool| {
            let mut namesakes = self.world.definitions(Shelf::Locales, Key::of(key));
            namesakes.find(|placed| {
                placed.name == key
                    && languages.contains(&placed.owner.as_str())
                    && is_wanted(&placed.what)
            })
        };
        let is_text = |what: &Defined| matches!(what, Defined::LocaleKey { .. });
        if let Some(placed) = keys.iter().find_map(|key| defined(key, is_text)) {
            return Outcome::found(&placed.name, &placed.owner);
        }
        let key = &keys[0];
        let branches = key.match_indices('.').map(|(end, _)| &key[..end]);
        let is_aliased = branches
            .chain(["", key])
            .any(|branch| defined(branch, |what| *what == Defined::LocaleAlias).is_some());
        // Rails' own keys are known one by one, and of another gem's only the branch can be guessed.
        let is_gems_branch = |top: &str| {
            !Builtin::LocaleKey.has(top) && top != "activemodel" && self.has_gem_like(top)
        };
        let is_from_gem = Builtin::LocaleKey.has(key)
            || key.starts_with(ERROR_MESSAGES)
            || key
                .split_once('.')
                .is_some_and(|(top, _)| is_gems_branch(top));
        if is_aliased || is_from_gem {
            Outcome::Unknown
        } else {
            Outcome::Missing
        }
    }

    /// What a lazy key starts with in a controller or a mailer.
    fn lazy_scope(&self) -> Option<String> {
        let mailer = || Some(layout::stem(self.file.path.split_once("app/mailers/")?.1));
        Some(self.own_controller().or_else(mailer)?.replace('/', "."))
    }
}
