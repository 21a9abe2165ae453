//! Draws `use_doorkeeper`, whose block names the application's own controllers and skips others.

use super::{
    path,
    route::{
        Target,
        Verb::{self, Delete, Get, Patch, Post, Put},
    },
    scope::Scope,
    table::Table,
    value::Options,
};
use crate::syntax::ruby::{Block, Call, Expr};

/// The helper, if it has one; the verbs; the path below `/oauth`; the action.
type Row = (&'static str, &'static [Verb], &'static str, &'static str);

/// Each controller's routes.
#[rustfmt::skip]
const CONTROLLERS: [(&str, &[Row]); 5] = [
    ("authorizations", &[
        ("native_oauth_authorization", &[Get], "authorize/native", "show"),
        ("oauth_authorization", &[Get], "authorize", "new"),
        ("", &[Delete], "authorize", "destroy"),
        ("", &[Post], "authorize", "create"),
    ]),
    ("tokens", &[
        ("oauth_token", &[Post], "token", "create"),
        ("oauth_revoke", &[Post], "revoke", "revoke"),
        ("oauth_introspect", &[Post], "introspect", "introspect"),
    ]),
    ("applications", &[
        ("oauth_applications", &[Get], "applications", "index"),
        ("", &[Post], "applications", "create"),
        ("new_oauth_application", &[Get], "applications/new", "new"),
        ("edit_oauth_application", &[Get], "applications/:id/edit", "edit"),
        ("oauth_application", &[Get], "applications/:id", "show"),
        ("", &[Patch, Put], "applications/:id", "update"),
        ("", &[Delete], "applications/:id", "destroy"),
    ]),
    ("authorized_applications", &[
        ("oauth_authorized_applications", &[Get], "authorized_applications", "index"),
        ("oauth_authorized_application", &[Delete], "authorized_applications/:id", "destroy"),
    ]),
    ("token_info", &[("oauth_token_info", &[Get], "token/info", "show")]),
];

pub fn draw(table: &mut Table, scope: &Scope, options: &Options, block: Option<&Block>) {
    let mut settings: Vec<&Call> = Vec::new();
    if let Some(block) = block {
        block.code.each_call(&mut |call| settings.push(call));
    }
    let calls_of = |name| settings.iter().filter(move |call| call.name == name);
    let base = path::join(&scope.path, options.text("scope").unwrap_or("oauth"));
    for (kind, rows) in CONTROLLERS {
        let mut skipped = calls_of("skip_controllers").flat_map(|call| &call.arguments);
        if skipped.any(|name| name.text() == Some(kind)) {
            continue;
        }
        let own = calls_of("controllers").find_map(|call| call.option(kind).and_then(Expr::text));
        let controller = own.map_or_else(|| format!("doorkeeper/{kind}"), str::to_owned);
        for &(helper, verbs, path, action) in rows {
            table.add(
                (!helper.is_empty()).then(|| helper.into()),
                verbs.iter().copied().collect(),
                path::join(&base, path) + "(.:format)",
                Target::Action {
                    controller: controller.as_str().into(),
                    action: action.into(),
                },
                scope.constraints.clone(),
            );
        }
    }
}
