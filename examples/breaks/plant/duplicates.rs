//! Plants two additions of one name. In each twin, the second side adds it where it does no harm.

use super::{
    Plant, Planter, migrating,
    rails::{ENGLISH, ROUTES, keys_above, locale_file, table_sites, top_of_routes},
    testing::{factory_file, factory_sites, step_sites},
};
use crate::draft::{Draft, indentation};

fn both<'a>(
    place: String,
    name: &str,
    first: Draft<'a>,
    [same, harmless]: [Draft<'a>; 2],
) -> Plant<'a> {
    Plant::new(place, name, same, harmless, first)
}

pub fn methods<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    let sites = planter.sources.sites(r"^app/.*\.rb$", r"^\s+def (\w+)");
    planter.at(sites.windows(2).collect(), |pair| {
        let [first, second] = pair else { return None };
        let owner = planter.sources.owner(first)?;
        if first.path != second.path || planter.sources.owner(second)? != owner {
            return None;
        }
        let adding = |index, name: &str| {
            planter.draft().insert(
                first.path,
                index,
                &format!("  def {name}\n    {index}\n  end\n"),
            )
        };
        let seconds = ["planted", "self.planted"].map(|name| adding(second.index, name));
        Some(both(
            first.place(),
            "planted",
            adding(first.index, "planted"),
            seconds,
        ))
    })
}

pub fn columns<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    let sites = table_sites(planter);
    planter.at(sites.windows(2).collect(), |pair| {
        let adding = |number, position: usize| {
            let (table, site) = (pair[position].name, &pair[position]);
            let listed =
                planter
                    .draft()
                    .insert(site.path, site.index + 1, "    t.string \"planted\"");
            let statement = planter.one_of([
                format!("add_column :{table}, :planted, :string"),
                format!("change_table(:{table}) {{ |t| t.string :planted }}"),
            ]);
            migrating(listed, number, &statement)
        };
        Some(both(
            pair[0].place(),
            "planted",
            adding(1, 0),
            [adding(2, 0), adding(2, 1)],
        ))
    })
}

pub fn tables<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    planter.at(table_sites(planter), |site| {
        let name = format!("{}_planted", site.name);
        let adding = |number, table: &str| {
            let statement = format!("create_table \"{table}\" do |t|\n  t.string \"title\"\nend");
            migrating(
                planter.draft().insert(site.path, site.index, &statement),
                number,
                &statement,
            )
        };
        Some(both(
            site.place(),
            &name,
            adding(1, &name),
            [adding(2, &name), adding(2, "planted_others")],
        ))
    })
}

pub fn versions<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    planter.at(table_sites(planter), |site| {
        let first = migrating(
            planter.draft(),
            1,
            &format!("add_column :{}, :planted, :text", site.name),
        );
        let second = |version| {
            planter.draft().write(
                &format!("db/migrate/{version}_other.rb"),
                "class Other < ActiveRecord::Migration[7.1]\nend",
            )
        };
        Some(both(
            site.place(),
            "20990101000001",
            first,
            ["20990101000001", "20990101000002"].map(second),
        ))
    })
}

pub fn route_names<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    planter.at(
        planter
            .sources
            .sites(r"^config/routes\.rb$", r"^  (resources?|get|namespace)\b"),
        |site| {
            let top = top_of_routes(planter).filter(|&top| top < site.index)?;
            let adding = |index, name| {
                planter.draft().insert(
                    ROUTES,
                    index,
                    &format!("  get 'planted{index}', to: 'planted#show', as: :{name}"),
                )
            };
            Some(both(
                site.place(),
                "planted",
                adding(top, "planted"),
                ["planted", "other_planted"].map(|name| adding(site.index, name)),
            ))
        },
    )
}

pub fn locale_keys<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    planter.at(planter.sources.sites(ENGLISH, r"^\s+(\w+): +\S"), |site| {
        let mut keys = [keys_above(planter, &site)?, vec!["planted"]].concat();
        let first = planter.draft().insert(
            site.path,
            site.index,
            &format!("{}planted: One", " ".repeat(indentation(site.line))),
        );
        let same = planter
            .draft()
            .write("config/locales/planted.yml", &locale_file(&keys));
        keys[0] = "xx";
        let harmless = planter
            .draft()
            .write("config/locales/planted.yml", &locale_file(&keys));
        Some(both(site.place(), "planted", first, [same, harmless]))
    })
}

pub fn factories<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    planter.at(factory_sites(planter), |site| {
        let first = planter
            .draft()
            .insert(site.path, site.index, "  factory :planted do\n  end");
        let second = |definition| {
            planter
                .draft()
                .write("spec/factories/planted.rb", &factory_file(definition))
        };
        Some(both(
            site.place(),
            "planted",
            first,
            ["factory :planted", "trait(:planted) {}"].map(second),
        ))
    })
}

pub fn steps<'a>(planter: &Planter<'a>) -> Vec<Plant<'a>> {
    planter.at(step_sites(planter), |site| {
        let first = planter.draft().insert(
            site.path,
            site.index,
            "Given('I plant {string}') do |name|\nend\n",
        );
        let second = |text| {
            planter.draft().write(
                "features/step_definitions/planted_steps.rb",
                &format!("When(\"{text}\") {{ |name| name }}"),
            )
        };
        Some(both(
            site.place(),
            "I plant {string}",
            first,
            ["I plant {string}", "I plant {string} twice"].map(second),
        ))
    })
}
