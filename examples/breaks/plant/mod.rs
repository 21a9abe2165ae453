//! Plants breaks and their harmless twins.
//!
//! The places are drawn from all the lines that a plain regular expression matches, and the classes
//! around them are told by indentation. So nothing that the search knows has a say in where a break
//! goes. The one exception is routes, which are drawn as taiti draws them.

mod code;
mod duplicates;
mod rails;
mod testing;

use std::{cell::RefCell, collections::BTreeMap, path::PathBuf};

use anyhow::Result;
use taiti::internals::{
    breaks::{Search, Snapshot},
    inflector::Inflector,
    rails::{App, Store, Workspace, layout::Layout},
    routes::Route,
};

use crate::draft::{Draft, Sources};

/// Two sides that break together, and two much like them that do not.
pub struct Plant<'a> {
    /// Where it is, for reading a miss.
    place: String,
    /// What a report of it must name.
    name: String,
    sides: [Draft<'a>; 2],
    twin: [Draft<'a>; 2],
}

pub struct Planter<'a> {
    sources: &'a Sources,
    routes: &'a [Route],
    inflector: &'a Inflector,
    count: usize,
    random: RefCell<fastrand::Rng>,
}

type Kind = for<'a> fn(&Planter<'a>) -> Vec<Plant<'a>>;

const KINDS: [(&str, Kind); 27] = [
    ("class", code::classes),
    ("module", code::modules),
    ("constant", code::constants),
    ("method", code::methods),
    ("scope", code::scopes),
    ("association", code::associations),
    ("arguments", code::arguments),
    ("route", rails::routes),
    ("action", rails::actions),
    ("partial", rails::partials),
    ("view", rails::views),
    ("locale key", rails::locale_keys),
    ("column", rails::columns),
    ("table", rails::tables),
    ("factory", testing::factories),
    ("trait", testing::traits),
    ("fixture", testing::fixtures),
    ("shared example", testing::shared_examples),
    ("step definition", testing::steps),
    ("same method", duplicates::methods),
    ("same column", duplicates::columns),
    ("same table", duplicates::tables),
    ("same route name", duplicates::route_names),
    ("same locale key", duplicates::locale_keys),
    ("same factory", duplicates::factories),
    ("same step pattern", duplicates::steps),
    ("same migration version", duplicates::versions),
];

#[derive(Default)]
struct Tally {
    planted: usize,
    found: usize,
    twins_flagged: usize,
}

pub fn run(repositories: &[PathBuf], count: usize, seed: u64) -> Result<()> {
    let mut tallies = BTreeMap::<usize, Tally>::new();
    for folder in repositories {
        let workspace = Workspace::open(folder, Store::in_user_folder())?;
        let repo = &workspace.repo;
        let main = Snapshot::of_commit(repo, Some(repo.resolve("HEAD")?))?;
        let layout = Layout::of(&workspace, &main)?;
        let search = Search::new(&workspace, &main, layout.clone())?;
        let is_config =
            |path: &str| path.starts_with("config/routes") || path.contains("inflections");
        let others = main
            .entries()
            .iter()
            .filter(|entry| !is_config(&entry.path));
        let config = main.edited(others.map(|entry| (entry.path.clone(), None)).collect());
        let app = App::load(&workspace, &config, &layout)?;
        let gems = main
            .get("Gemfile.lock")
            .map_or(Ok(None), |lock| repo.text(lock.id))?
            .unwrap_or_default();
        let planter = Planter {
            sources: &Sources::read(repo, &main)?,
            routes: app.routes.all(),
            inflector: &app.inflector,
            count,
            random: RefCell::new(fastrand::Rng::with_seed(seed)),
        };
        let breaks = |drafts: &[Draft<'_>; 2]| {
            let side = |draft: &Draft<'_>| {
                let tip = draft.snapshot(repo, &main)?;
                search.side("", main.changes_to(&tip), &tip)
            };
            search.between([&side(&drafts[0])?, &side(&drafts[1])?], None)
        };
        for (index, (kind, plant)) in KINDS.iter().enumerate() {
            for Plant {
                place,
                name,
                sides,
                twin,
            } in plant(&planter)
            {
                let is_found = breaks(&sides)?
                    .iter()
                    .any(|found| found.name.ends_with(&name));
                let false_alarms = breaks(&twin)?;
                let row = if is_named_like_a_gems(&name, &gems) {
                    KINDS.len()
                } else {
                    index
                };
                let tally = tallies.entry(row).or_default();
                tally.planted += 1;
                tally.found += usize::from(is_found);
                tally.twins_flagged += usize::from(!false_alarms.is_empty());
                if !is_found && row == index {
                    println!("missed: {kind} {name}, {} {place}", folder.display());
                }
                for alarm in false_alarms {
                    println!(
                        "twin flagged: {kind}, {} {place}: {alarm:?}",
                        folder.display()
                    );
                }
            }
        }
    }
    println!("| Kind | Planted | Found | Share | Twins flagged |\n|---|--:|--:|--:|--:|");
    for (
        index,
        Tally {
            planted,
            found,
            twins_flagged,
        },
    ) in tallies
    {
        let share = 100.0 * found as f64 / planted as f64;
        println!(
            "| {} | {planted} | {found} | {share:.0}% | {twins_flagged} |",
            KINDS
                .get(index)
                .map_or("named like a gem's", |(kind, _)| kind)
        );
    }
    Ok(())
}

/// Whether a class, view or locale key lies under the name of a gem, as `devise/sessions/new` does, or is
/// among Rails' formats and messages. The gem may still supply it, so it is not known to be a break.
fn is_named_like_a_gems(name: &str, lock_file: &str) -> bool {
    const RAILS: [&str; 7] = [
        "date.",
        "time.",
        "datetime.",
        "number.",
        "support.",
        "errors.messages.",
        "activerecord.errors.messages.",
    ];
    let Some((top, _)) = name.split_once([':', '/', '.']) else {
        return false;
    };
    let is_gem = !top.starts_with("active")
        && lock_file.contains(&format!("\n    {} (", top.to_lowercase()));
    is_gem || RAILS.iter().any(|branch| name.starts_with(branch))
}

impl<'a> Planter<'a> {
    /// Plants at places drawn from `places`. `plant` passes over a place at which no break can be written.
    fn at<T>(
        &self,
        mut places: Vec<T>,
        plant: impl FnMut(T) -> Option<Plant<'a>>,
    ) -> Vec<Plant<'a>> {
        self.random.borrow_mut().shuffle(&mut places);
        places
            .into_iter()
            .filter_map(plant)
            .take(self.count)
            .collect()
    }

    fn one_of<T, const COUNT: usize>(&self, choices: [T; COUNT]) -> T {
        self.random
            .borrow_mut()
            .choice(choices)
            .expect("there is a choice")
    }

    fn draft(&self) -> Draft<'a> {
        self.sources.draft()
    }

    /// A side that adds a service object, which runs `code`.
    fn running(&self, code: &str) -> Draft<'a> {
        let text = format!("class PlantedService\n  def call\n    {code}\n  end\nend");
        self.draft().write("app/services/planted_service.rb", &text)
    }

    /// A side that adds a view, which runs `code`.
    fn showing(&self, code: &str) -> Draft<'a> {
        self.draft().write(
            "app/views/planted/show.html.erb",
            &format!("<p><%= {code} %></p>"),
        )
    }

    /// A side that adds a test, which runs `code`.
    fn testing(&self, code: &str) -> Draft<'a> {
        let text = format!("describe 'planted' do\n  it 'works' do\n    {code}\n  end\nend");
        self.draft().write("spec/planted_spec.rb", &text)
    }
}

impl<'a> Plant<'a> {
    /// `changing` takes away what `using` needs, and `harmless` makes a like change that keeps it.
    fn new(
        place: String,
        name: &str,
        changing: Draft<'a>,
        harmless: Draft<'a>,
        using: Draft<'a>,
    ) -> Self {
        Self {
            place,
            name: name.to_owned(),
            sides: [changing, using.clone()],
            twin: [harmless, using],
        }
    }
}

/// `draft` with a migration that runs `statements`.
fn migrating<'a>(draft: Draft<'a>, number: u32, statements: &str) -> Draft<'a> {
    let text = format!(
        "class Planted{number} < ActiveRecord::Migration[7.1]\n  def change\n    {statements}\n  end\nend"
    );
    draft.write(
        &format!("db/migrate/2099010100000{number}_planted{number}.rb"),
        &text,
    )
}
