//! Plants the loss of routes, actions, views, locale keys, columns and tables.

use taiti::internals::routes::Target;

use super::{Plant, Planter, migrating};
use crate::draft::Site;

pub const ROUTES: &str = "config/routes.rb";
pub const ENGLISH: &str = r"^config/locales/(.*[/.])?en([/.].*)?\.yml$";
const SCHEMA: &str = r"^db/schema\.rb$";

/// Where the first route can go.
pub fn top_of_routes(planter: &Planter<'_>) -> Option<usize> {
    let openings = planter
        .sources
        .sites(r"^config/routes\.rb$", r"(\.routes\.draw do)");
    Some(openings.first()?.index + 1)
}

/// Deletes the statement that draws a named route.
pub fn routes<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    let statements = planter.sources.sites(
        r"^config/routes",
        r"^\s+(resources?|get|post|put|patch|delete|match)\b",
    );
    let is_drawn_once = |site: &Site<'_>, name: &str| {
        // A second route for the same path would take over the name.
        let path = planter
            .routes
            .iter()
            .find(|route| route.name.as_deref() == Some(name))
            .map(|route| &route.path);
        let mut same_path = planter
            .routes
            .iter()
            .filter(|route| Some(&route.path) == path);
        same_path.all(|route| *route.file == *site.path && route.line as usize == site.index + 1)
    };
    planter.at(planter.routes.iter().collect(), |route| {
        let name = route.name.as_deref()?;
        let site = statements
            .iter()
            .find(|site| *site.path == *route.file && site.index + 1 == route.line as usize)?;
        if !is_drawn_once(site, name) {
            return None;
        }
        let helper = format!("{name}{}", planter.one_of(["_path", "_url"]));
        let changing = planter.draft().replace_block(site, "");
        let keeper = format!("get 'planted', to: redirect('/'), as: :{name}");
        let harmless = changing
            .clone()
            .insert(ROUTES, top_of_routes(planter)?, &keeper);
        let using = planter.showing(&format!("link_to 'Go', {helper}"));
        Some(Plant::new(site.place(), &helper, changing, harmless, using))
    })
}

/// Deletes an action with its views.
pub fn actions<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    let sites = planter
        .sources
        .sites(r"^app/controllers/.*_controller\.rb$", r"^\s+def (\w+)$");
    planter.at(sites, |site| {
        let controller = site
            .path
            .strip_prefix("app/controllers/")?
            .strip_suffix("_controller.rb")?;
        let (action, target) = (
            site.name,
            Target::Action {
                controller: controller.into(),
                action: site.name.into(),
            },
        );
        planter.routes.iter().find(|route| route.target == target)?;
        let views = planter
            .sources
            .paths(&format!(r"^app/views/{controller}/{action}\."));
        let removed = planter.draft().replace_block(&site, "");
        let harmless = removed
            .clone()
            .write(&format!("app/views/{controller}/{action}.html.erb"), "Done");
        let changing = views
            .into_iter()
            .fold(removed, |draft, view| draft.delete(view));
        let route = format!("  get 'planted', to: '{controller}#{action}'");
        let using = planter
            .draft()
            .insert(ROUTES, top_of_routes(planter)?, &route);
        Some(Plant::new(site.place(), action, changing, harmless, using))
    })
}

pub fn partials<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    templates(planter, r"^app/views/.+/_[^/]+$", |name| {
        planter.one_of([
            format!("render '{name}'"),
            format!("render partial: '{name}', locals: {{ a: 1 }}"),
        ])
    })
}

pub fn views<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    templates(planter, r"^app/views/.+/[^_/][^/]*$", |name| {
        format!("render template: '{name}'")
    })
}

/// Renames or deletes every format of a template. The twin rewrites it in another language.
fn templates<'a>(
    planter: &Planter<'a>,
    paths: &str,
    code: impl Fn(&str) -> String,
) -> Vec<Plant<'a>> {
    planter.at(planter.sources.paths(paths), |path| {
        let (stem, _) = path.split_once('.')?;
        let name = stem.strip_prefix("app/views/")?.replace("/_", "/");
        let (mut renamed, mut removed) = (planter.draft(), planter.draft());
        for format in planter
            .sources
            .paths(&format!(r"^{}\.", regex::escape(stem)))
        {
            renamed = renamed.move_file(format, &format.replacen('.', "_planted.", 1));
            removed = removed.delete(format);
        }
        let harmless = removed
            .clone()
            .write(&format!("{stem}.html.slim"), "p Rewritten");
        let changing = planter.one_of([renamed, removed]);
        Some(Plant::new(
            path.to_owned(),
            &name,
            changing,
            harmless,
            planter.showing(&code(&name)),
        ))
    })
}

/// The keys above a site of a locale file, from the language down.
pub fn keys_above<'a>(planter: &Planter<'a>, site: &Site<'_>) -> Option<Vec<&'a str>> {
    let outer = planter.sources.outer_lines(site).into_iter().rev();
    let keys: Option<Vec<_>> = outer
        .map(|line| Some(line.strip_suffix(':')?.trim_matches(['"', '\''])))
        .collect();
    keys.filter(|keys| keys.first() == Some(&"en"))
}

/// A locale file with one text.
pub fn locale_file(keys: &[&str]) -> String {
    let lines = keys
        .iter()
        .enumerate()
        .map(|(depth, key)| format!("\n{}\"{key}\":", "  ".repeat(depth)));
    format!("{} Planted", lines.collect::<String>())
}

pub fn locale_keys<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    planter.at(planter.sources.sites(ENGLISH, r"^\s+(\w+): +\S"), |site| {
        let keys = [keys_above(planter, &site)?, vec![site.name]].concat();
        let (key, scope) = (keys[1..].join("."), keys[1..keys.len() - 1].join("."));
        let renamed =
            planter
                .draft()
                .replace_in_line(&site, site.name, &format!("{}_planted", site.name));
        let removed = planter.draft().replace_block(&site, "");
        let harmless = removed
            .clone()
            .write("config/locales/planted.en.yml", &locale_file(&keys));
        let using = match planter.one_of([scope.as_str(), ""]) {
            "" => planter.showing(&format!("t('{key}')")),
            scope => planter.running(&format!("I18n.t(:{}, scope: '{scope}')", site.name)),
        };
        Some(Plant::new(
            site.place(),
            &key,
            planter.one_of([renamed, removed]),
            harmless,
            using,
        ))
    })
}

pub fn table_sites<'a>(planter: &Planter<'a>) -> Vec<Site<'a>> {
    planter.sources.sites(SCHEMA, r#"^\s+create_table "(\w+)""#)
}

pub fn columns<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    planter.at(
        planter.sources.sites(SCHEMA, r#"^\s+t\.\w+ +"(\w+)""#),
        |site| {
            let table = planter
                .sources
                .outer_lines(&site)
                .first()?
                .split('"')
                .nth(1)?;
            let (column, record) = (site.name, planter.inflector.singularize(table));
            let (class, model) = (
                planter.inflector.classify(table),
                format!("app/models/{record}.rb"),
            );
            let renamed = planter.draft().replace_in_line(
                &site,
                &format!("\"{column}"),
                &format!("\"planted_{column}"),
            );
            let renamed = migrating(
                renamed,
                1,
                &format!("rename_column :{table}, :{column}, :planted_{column}"),
            );
            let removed = migrating(
                planter.draft().replace_block(&site, ""),
                1,
                &format!("remove_column :{table}, :{column}"),
            );
            let changing = planter.one_of([renamed.clone(), removed]);
            let opening = planter
                .sources
                .sites(&format!("^{model}$"), &format!("^class ({class}) < "));
            let (harmless, using) =
                match (opening.first(), planter.one_of([false, true, true, true])) {
                    (Some(opening), true) => {
                        let alias = format!("alias_attribute :{column}, :planted_{column}");
                        let using = planter.one_of([
                            planter.showing(&format!("@{record}.{column}")),
                            planter.running(&format!("{class}.where({column}: 1)")),
                            planter.running(&format!("{class}.find(1).update({column}: 1)")),
                        ]);
                        (renamed.insert(&model, opening.index + 1, &alias), using)
                    }
                    _ => (
                        migrating(
                            planter.draft(),
                            1,
                            &format!("change_column_null :{table}, :{column}, true"),
                        ),
                        migrating(
                            planter.draft(),
                            2,
                            &format!("add_index :{table}, :{column}"),
                        ),
                    ),
                };
            Some(Plant::new(site.place(), column, changing, harmless, using))
        },
    )
}

pub fn tables<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    planter.at(table_sites(planter), |site| {
        let table = site.name;
        let renamed = planter.draft().replace_in_line(
            &site,
            &format!("\"{table}"),
            &format!("\"planted_{table}"),
        );
        let renamed = migrating(
            renamed,
            1,
            &format!("rename_table :{table}, :planted_{table}"),
        );
        let dropped = migrating(
            planter.draft().replace_block(&site, ""),
            1,
            &format!("drop_table :{table}"),
        );
        let harmless = migrating(
            planter.draft(),
            1,
            &format!("drop_table :{table}\n    create_table :{table}"),
        );
        let using = planter.one_of([
            migrating(
                planter.draft(),
                2,
                &format!("add_column :{table}, :planted, :string"),
            ),
            planter.running(&format!(
                "ActiveRecord::Base.connection.execute('DELETE FROM {table}')"
            )),
        ]);
        Some(Plant::new(
            site.place(),
            table,
            planter.one_of([renamed, dropped]),
            harmless,
            using,
        ))
    })
}
