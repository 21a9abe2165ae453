//! Plants the loss of classes, modules, constants, methods, scopes and associations, and new arguments.

use super::{Plant, Planter};
use crate::draft::{Draft, Site};

const APPLICATION: &str = r"^app/.*\.rb$";
const MODELS: &str = r"^app/models/.*\.rb$";

pub fn classes<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    namespaces(planter, "class", |name| {
        planter.one_of([
            format!("{name}.name"),
            format!("Class.new({name})"),
            format!("1.is_a?(::{name})"),
        ])
    })
}

pub fn modules<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    namespaces(planter, "module", |name| format!("extend {name}"))
}

/// Renames or deletes a class or module, in the file that is named after it.
fn namespaces<'a>(
    planter: &Planter<'a>,
    keyword: &str,
    code: impl Fn(&str) -> String,
) -> Vec<Plant<'a>> {
    let sites = planter
        .sources
        .sites(APPLICATION, &format!(r"^\s*{keyword} ([A-Z][\w:]*)"));
    planter.at(sites, |site| {
        let short = site.name.rsplit("::").next()?;
        let file_name = format!("/{}.rb", planter.inflector.underscore(short));
        let folder = site.path.strip_suffix(&file_name)?;
        let name = within(&planter.sources.owner(&site)?, site.name);
        // A namespace stays as long as its folder does.
        let own_folder = format!("^{}/", regex::escape(site.path.trim_end_matches(".rb")));
        if !planter.sources.paths(&own_folder).is_empty() {
            return None;
        }
        let renamed = planter
            .draft()
            .rename(site.path, short, &format!("{short}Planted"));
        let moved = renamed.clone().move_file(
            site.path,
            &format!("{folder}{}", file_name.replace(".rb", "_planted.rb")),
        );
        let changing = planter.one_of([moved.clone(), renamed.delete(site.path)]);
        let harmless = moved.write(site.path, &format!("{name} = {name}Planted"));
        Some(Plant::new(
            site.place(),
            &name,
            changing,
            harmless,
            planter.running(&code(&name)),
        ))
    })
}

fn within(outer: &str, name: &str) -> String {
    format!("{outer}::{name}")
        .trim_start_matches("::")
        .to_owned()
}

pub fn constants<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    planter.at(
        planter
            .sources
            .sites(APPLICATION, r"^\s+([A-Z][A-Z_0-9]+) += "),
        |site| {
            let name = within(&planter.sources.owner(&site)?, site.name);
            let changing =
                planter
                    .draft()
                    .rename(site.path, site.name, &format!("{}_PLANTED", site.name));
            let harmless = changing.clone().write(
                "config/initializers/planted.rb",
                &format!("{name} = {name}_PLANTED"),
            );
            Some(Plant::new(
                site.place(),
                &name,
                changing,
                harmless,
                planter.showing(&name),
            ))
        },
    )
}

/// A side that calls a method where code usually would: on its class, on an instance, or from within.
fn calling<'a>(planter: &Planter<'a>, site: &Site<'_>, call: &str) -> Option<Draft<'a>> {
    let owner = planter.sources.owner(site)?;
    let is_class = planter
        .sources
        .outer_lines(site)
        .first()?
        .starts_with("class ");
    let heir = |opening: String| {
        let text = format!("class PlantedHeir{opening}\n  def planted\n    {call}\n  end\nend");
        planter.draft().write("app/models/planted_heir.rb", &text)
    };
    let mut above = planter.sources.0[site.path].lines().take(site.index);
    let is_private = above.any(|line| ["private", "protected"].contains(&line.trim()));
    let variable = planter.inflector.underscore(owner.rsplit("::").next()?);
    Some(if site.line.contains("def self.") {
        planter.running(&format!("{owner}.{call}"))
    } else if site.path.starts_with("app/helpers/") && !is_class {
        planter.showing(call)
    } else if !is_class {
        heir(format!("\n  include {owner}"))
    } else if is_private || site.path.starts_with("app/controllers/") {
        heir(format!(" < {owner}"))
    } else {
        planter.one_of([
            heir(format!(" < {owner}")),
            planter.running(&format!("item = {owner}.new\n    item.{call}")),
            planter.showing(&format!("@{variable}.{call}")),
        ])
    })
}

pub fn methods<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    let sites = planter
        .sources
        .sites(APPLICATION, r"^\s+def (?:self\.)?([a-z]\w*[?!]?)(?:\(|$)");
    planter.at(sites, |site| {
        let (name, new_name) = (site.name, format!("planted_{}", site.name));
        if name == "initialize" {
            return None;
        }
        let arguments = arguments_for(&site)?;
        let using = calling(planter, &site, &format!("{name}({arguments})"))?;
        let renamed = planter.draft().rename(site.path, name, &new_name);
        let changing = planter.one_of([renamed.clone(), renamed.clone().replace_block(&site, "")]);
        let keeper = planter.one_of([
            format!("alias_method :{name}, :{new_name}"),
            format!("delegate :{name}, to: :class"),
            format!("define_method(:{name}) {{ |*| nil }}"),
            "def method_missing(*) = nil".to_owned(),
        ]);
        let keeper = if site.line.contains("def self.") {
            format!("class << self\n{keeper}\nend")
        } else {
            keeper
        };
        Some(Plant::new(
            site.place(),
            name,
            changing,
            renamed.insert(site.path, site.index, &keeper),
            using,
        ))
    })
}

/// A value for each required parameter, if the parameters are plain and on one line.
fn arguments_for(site: &Site<'_>) -> Option<String> {
    let Some((_, rest)) = site.line.split_once('(') else {
        return Some(String::new());
    };
    let parameters = rest
        .strip_suffix(')')
        .filter(|list| !list.contains(['(', '[']))?;
    let argument = |parameter: &str| match parameter.trim() {
        keyword if keyword.ends_with(':') => Some(format!("{keyword} 1")),
        name if !name.is_empty()
            && name
                .chars()
                .all(|letter| letter == '_' || letter.is_alphanumeric()) =>
        {
            Some("1".to_owned())
        }
        _ => None,
    };
    Some(
        parameters
            .split(',')
            .filter_map(argument)
            .collect::<Vec<_>>()
            .join(", "),
    )
}

pub fn arguments<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    let sites = planter.sources.sites(
        APPLICATION,
        r"^\s+def (?:self\.)?([a-z]\w*[?!]?)\([\w, ]+\)$",
    );
    planter.at(sites, |site| {
        let arguments = arguments_for(&site)?;
        let using = match site.name {
            "initialize"
                if planter
                    .sources
                    .outer_lines(&site)
                    .first()?
                    .starts_with("module ") =>
            {
                return None;
            }
            "initialize" => planter.running(&format!(
                "{}.new({arguments})",
                planter.sources.owner(&site)?
            )),
            name => calling(planter, &site, &format!("{name}({arguments})"))?,
        };
        let [required, optional] = planter.one_of([
            [", extra)", ", extra = nil)"],
            [", extra:)", ", extra: nil)"],
        ]);
        let [changing, harmless] =
            [required, optional].map(|ending| planter.draft().replace_in_line(&site, ")", ending));
        Some(Plant::new(
            site.place(),
            site.name,
            changing,
            harmless,
            using,
        ))
    })
}

pub fn scopes<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    planter.at(
        planter.sources.sites(MODELS, r"^\s+scope :(\w+),"),
        |site| {
            let (owner, name) = (planter.sources.owner(&site)?, site.name);
            // A splat fits whatever the scope's lambda takes.
            let code = planter.one_of([
                format!("{owner}.{name}(*given)"),
                format!("{owner}.where(id: 1).{name}(*given).first"),
            ]);
            let renamed = planter
                .draft()
                .rename(site.path, name, &format!("planted_{name}"));
            let changing =
                planter.one_of([renamed.clone(), renamed.clone().replace_block(&site, "")]);
            let harmless =
                renamed.insert(site.path, site.index, &format!("def self.{name}(*) = all"));
            Some(Plant::new(
                site.place(),
                name,
                changing,
                harmless,
                planter.running(&code),
            ))
        },
    )
}

pub fn associations<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    let sites = planter
        .sources
        .sites(MODELS, r"^\s+(?:has_many|has_one|belongs_to) :(\w+)");
    planter.at(sites, |site| {
        let owner = planter.sources.owner(&site)?;
        planter
            .sources
            .outer_lines(&site)
            .first()
            .filter(|line| line.starts_with("class "))?;
        let (name, variable) = (
            site.name,
            planter.inflector.underscore(owner.rsplit("::").next()?),
        );
        let using = planter.one_of([
            planter.showing(&format!("@{variable}.{name}")),
            planter.running(&format!("{owner}.first.{name}")),
        ]);
        let renamed = planter
            .draft()
            .rename(site.path, name, &format!("planted_{name}"));
        let changing = planter.one_of([renamed.clone(), renamed.clone().replace_block(&site, "")]);
        let harmless = renamed.insert(
            site.path,
            site.index,
            &format!("def {name} = planted_{name}"),
        );
        Some(Plant::new(site.place(), name, changing, harmless, using))
    })
}
