//! Plants the loss of factories, traits, fixtures, shared examples and step definitions.

use super::{Plant, Planter};
use crate::draft::{Site, regex};

const TESTS: &str = r"^(spec|test|features)/.*\.rb$";

pub fn factory_sites<'a>(planter: &Planter<'a>) -> Vec<Site<'a>> {
    planter.sources.sites(TESTS, r"^\s*factory[ (]+:(\w+)")
}

pub fn step_sites<'a>(planter: &Planter<'a>) -> Vec<Site<'a>> {
    let pattern = r#"^(?:Given|When|Then|And|But)[ (]+(/.*/|".*"|'.*')\)? do( \|.*\|)?$"#;
    planter.sources.sites(r"^features/.*\.rb$", pattern)
}

pub fn factory_file(definitions: &str) -> String {
    format!("FactoryBot.define do\n  {definitions}\nend")
}

pub fn factories<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    planter.at(factory_sites(planter), |site| {
        let name = site.name;
        let renamed = planter.draft().replace_in_line(
            &site,
            &format!(":{name}"),
            &format!(":planted_{name}"),
        );
        let keeper = factory_file(&format!("factory :{name}, parent: :planted_{name}"));
        let harmless = renamed.clone().write("spec/factories/planted.rb", &keeper);
        let changing = planter.one_of([renamed, planter.draft().replace_block(&site, "")]);
        let code = planter.one_of([
            format!("create(:{name})"),
            format!("FactoryBot.build_list(:{name}, 2)"),
        ]);
        Some(Plant::new(
            site.place(),
            name,
            changing,
            harmless,
            planter.testing(&code),
        ))
    })
}

pub fn traits<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    let factory = regex(r"^factory[ (]+:(\w+)");
    planter.at(
        planter.sources.sites(TESTS, r"^\s*trait[ (]+:(\w+)"),
        |site| {
            let outer = planter.sources.outer_lines(&site);
            let (name, (_, [factory])) = (site.name, factory.captures(outer.first()?)?.extract());
            let renamed = planter.draft().replace_in_line(
                &site,
                &format!(":{name}"),
                &format!(":planted_{name}"),
            );
            let harmless = renamed.clone().write(
                "spec/factories/planted.rb",
                &factory_file(&format!("trait(:{name}) {{}}")),
            );
            let changing = planter.one_of([renamed, planter.draft().replace_block(&site, "")]);
            Some(Plant::new(
                site.place(),
                name,
                changing,
                harmless,
                planter.testing(&format!("create(:{factory}, :{name})")),
            ))
        },
    )
}

pub fn fixtures<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    planter.at(
        planter
            .sources
            .sites(r"^(spec|test)/fixtures/\w+\.yml$", r"^([a-z_]\w*):$"),
        |site| {
            let (label, set) = (
                site.name,
                site.path.rsplit('/').next()?.strip_suffix(".yml")?,
            );
            let renamed =
                planter
                    .draft()
                    .replace_in_line(&site, label, &format!("planted_{label}"));
            let harmless = renamed
                .clone()
                .insert(site.path, site.index, &format!("{label}: {{}}"));
            let changing = planter.one_of([renamed, planter.draft().replace_block(&site, "")]);
            Some(Plant::new(
                site.place(),
                label,
                changing,
                harmless,
                planter.testing(&format!("{set}(:{label})")),
            ))
        },
    )
}

pub fn shared_examples<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    let pattern = r#"^(?:RSpec\.)?shared_(?:examples|examples_for|context)[ (]+["']([^"'#]+)["']"#;
    planter.at(planter.sources.sites(TESTS, pattern), |site| {
        let title = site.name;
        let renamed = planter
            .draft()
            .replace_in_line(&site, title, &format!("{title} (planted)"));
        let harmless = renamed.clone().write(
            "spec/support/planted.rb",
            &format!("shared_examples('{title}') {{}}"),
        );
        let changing = planter.one_of([renamed, planter.draft().replace_block(&site, "")]);
        let spec = format!("describe 'planted' do\n  it_behaves_like '{title}'\nend");
        Some(Plant::new(
            site.place(),
            title,
            changing,
            harmless,
            planter.draft().write("spec/planted_spec.rb", &spec),
        ))
    })
}

pub fn steps<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    planter.at(step_sites(planter), |site| {
        let text = text_for(site.name)?;
        let reworded = planter
            .draft()
            .replace_in_line(&site, site.name, "/^a planted wording$/");
        let keeper = format!("Given({}) do\nend", site.name);
        let harmless = reworded
            .clone()
            .write("features/step_definitions/planted_steps.rb", &keeper);
        let changing = planter.one_of([reworded, planter.draft().replace_block(&site, "")]);
        let feature = format!("Feature: Planted\n  Scenario: One\n    Given {text}");
        Some(Plant::new(
            site.place(),
            &text,
            changing,
            harmless,
            planter.draft().write("features/planted.feature", &feature),
        ))
    })
}

/// A step that a pattern matches, if the pattern has only the usual kinds of parameter.
fn text_for(pattern: &str) -> Option<String> {
    const VALUES: [(&str, &str); 9] = [
        (r#"([^"]*)"#, "a"),
        (r#"([^"]+)"#, "a"),
        (r#"([^\"]*)"#, "a"),
        ("(.*?)", "a"),
        ("(.*)", "a"),
        ("(.+)", "a"),
        (r"(\d+)", "2"),
        ("{string}", "\"a\""),
        ("{int}", "2"),
    ];
    let inner = pattern[1..pattern.len() - 1]
        .trim_start_matches('^')
        .trim_end_matches('$');
    let text = VALUES
        .iter()
        .fold(inner.to_owned(), |text, (parameter, value)| {
            text.replace(parameter, value)
        });
    let is_plain =
        !text.contains(['(', '[', '{', '\\', '?', '*', '+', '|', '/', '$']) && text.trim() == text;
    is_plain.then_some(text)
}
