//! Draws `devise_for`.
//!
//! The model decides which of Devise's modules are on. It is out of sight here, so all are drawn
//! that the call does not skip.

use super::{
    path,
    route::{
        Target,
        Verb::{self, Delete, Get, Patch, Post, Put},
    },
    scope::Scope,
    table::Table,
    value::{Options, Value},
};
use crate::rails::inflector::Inflector;

/// The helper, with `%` for the model; the verbs; the path, as keys of `path_names`; the action.
type Row = (&'static str, &'static [Verb], &'static str, &'static str);

/// Each controller's routes.
const MODULES: &[(&str, &[Row])] = &[
    (
        "sessions",
        &[
            ("new_%_session", &[Get], "sign_in", "new"),
            ("%_session", &[Post], "sign_in", "create"),
            // The verb is a setting, and its default has changed.
            ("destroy_%_session", &[Get, Delete], "sign_out", "destroy"),
        ],
    ),
    (
        "omniauth_callbacks",
        &[
            (
                "%_omniauth_authorize",
                &[Get, Post],
                "auth/:provider",
                "passthru",
            ),
            (
                "%_omniauth_callback",
                &[Get, Post],
                "auth/:action/callback",
                "index",
            ),
        ],
    ),
    (
        "passwords",
        &[
            ("new_%_password", &[Get], "password/new", "new"),
            ("edit_%_password", &[Get], "password/edit", "edit"),
            ("%_password", &[Patch, Put], "password", "update"),
            ("", &[Post], "password", "create"),
        ],
    ),
    (
        "registrations",
        &[
            (
                "cancel_%_registration",
                &[Get],
                "registration/cancel",
                "cancel",
            ),
            ("new_%_registration", &[Get], "registration/sign_up", "new"),
            ("edit_%_registration", &[Get], "registration/edit", "edit"),
            ("%_registration", &[Patch, Put], "registration", "update"),
            ("", &[Delete], "registration", "destroy"),
            ("", &[Post], "registration", "create"),
        ],
    ),
    (
        "confirmations",
        &[
            ("new_%_confirmation", &[Get], "confirmation/new", "new"),
            ("%_confirmation", &[Get], "confirmation", "show"),
            ("", &[Post], "confirmation", "create"),
        ],
    ),
    (
        "unlocks",
        &[
            ("new_%_unlock", &[Get], "unlock/new", "new"),
            ("%_unlock", &[Get], "unlock", "show"),
            ("", &[Post], "unlock", "create"),
        ],
    ),
    (
        "invitations",
        &[
            ("accept_%_invitation", &[Get], "invitation/accept", "edit"),
            (
                "remove_%_invitation",
                &[Get],
                "invitation/remove",
                "destroy",
            ),
            ("new_%_invitation", &[Get], "invitation/new", "new"),
            ("%_invitation", &[Patch, Put], "invitation", "update"),
            ("", &[Post], "invitation", "create"),
        ],
    ),
];

pub fn draw(
    table: &mut Table,
    scope: &Scope,
    name: &str,
    options: &Options,
    inflector: &Inflector,
) {
    let model = match (
        options.text("singular"),
        options.text("as").or(scope.name.as_deref()),
    ) {
        (Some(singular), _) => singular.to_owned(),
        (None, Some(prefix)) => inflector.singularize(&format!("{prefix}_{name}")),
        (None, None) => inflector.singularize(name),
    };
    let prefix = options.text("path_prefix").unwrap_or(&scope.path);
    let base = path::join(prefix, options.text("path").unwrap_or(name));
    let module = options
        .text("module")
        .or(scope.module.as_deref())
        .unwrap_or("devise");
    let path_names = scope.settings.path_names.merged(options.hash("path_names"));
    let segment = |key| {
        path_names
            .text(key)
            .unwrap_or(if key == "registration" { "" } else { key })
    };
    for &(kind, rows) in MODULES {
        let names = |item: &Value| [kind, &kind[..kind.len() - 1], "all"].contains(&item.to_text());
        let lists = |key| {
            options
                .given(key)
                .map(|list| list.items().iter().any(names))
        };
        if lists("skip") == Some(true) || lists("only") == Some(false) {
            continue;
        }
        let controller = match options.hash("controllers").text(kind) {
            Some(controller) => controller.trim_start_matches('/').to_owned(),
            None => format!("{module}/{kind}"),
        };
        for &(helper, verbs, keys, action) in rows {
            let path = keys
                .split('/')
                .fold(base.clone(), |path, key| path::join(&path, segment(key)));
            table.add(
                (!helper.is_empty()).then(|| helper.replace('%', &model).into()),
                verbs.iter().copied().collect(),
                path + "(.:format)",
                Target::Action {
                    controller: controller.as_str().into(),
                    action: action.into(),
                },
                scope.constraints.clone(),
            );
            // Devise's own views call `new_session_path(resource_name)`, most often for a user.
            if !helper.is_empty() {
                table.alias(&helper.replace("%_", ""), model == "user");
            }
        }
    }
}

/// What `user_github_omniauth_authorize` may be called here, where providers are not known.
pub fn without_provider(helper: &str) -> impl Iterator<Item = String> {
    let (owner, kind) = helper.split_once("_omniauth_").unwrap_or_default();
    owner
        .rmatch_indices('_')
        .map(move |(end, _)| format!("{}_omniauth_{kind}", &owner[..end]))
}
