//! Puts into plain words the evidence that moved the model most for a file.

use std::cell::OnceCell;

use itertools::Itertools;

use super::Ground;
use crate::{
    predict::{
        model::Model,
        signals::{Evidence, Part, Signal, Topic, Work},
    },
    rails::{App, FileId, code::Hop, layout, view_name},
    syntax::words::{Bag, Term},
    task::Task,
};

const MOST_REASONS: usize = 3;

pub struct Reasons<'a> {
    ground: &'a Ground,
    app: &'a App,
    task: &'a Task,
    evidence: &'a Evidence<'a>,
    similar: OnceCell<Vec<&'a Work>>,
    telling_words: OnceCell<Vec<(Term, String)>>,
}

impl<'a> Reasons<'a> {
    pub fn new(ground: &'a Ground, task: &'a Task, evidence: &'a Evidence<'a>) -> Self {
        Self {
            ground,
            app: &ground.code.app,
            task,
            evidence,
            similar: OnceCell::new(),
            telling_words: OnceCell::new(),
        }
    }

    /// The strongest first.
    pub fn of(&self, place: usize) -> Vec<String> {
        let (candidate, row) = (&self.evidence.candidates[place], &self.evidence.rows[place]);
        let Some(file) = candidate.file else {
            return Vec::from_iter(candidate.why_new.clone());
        };
        let model = Model::shipped();
        let mut credits = vec![0.0; Signal::ALL.len()];
        model.first.credit(&row.0, &mut credits);
        model.second_for(row).credit(&row.0, &mut credits);
        // The first pass's own result is explained by the first pass's signals.
        let is_echo = |it: Signal| {
            matches!(
                it,
                Signal::First
                    | Signal::FirstRank
                    | Signal::FirstShare
                    | Signal::FirstTotal
                    | Signal::FirstInArea
            )
        };
        let own = Signal::ALL
            .iter()
            .zip(credits)
            .filter(|(signal, _)| !is_echo(**signal));
        let topics = own
            .map(|(signal, credit)| (signal.topic(), credit))
            .into_grouping_map()
            .sum();
        let strongest = topics
            .into_iter()
            .sorted_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        let mut said = strongest
            .filter_map(|(topic, credit)| Some((self.say(topic, place, file)?, credit)))
            .unique_by(|it| it.0.clone());
        let is_own =
            (row[Signal::IsOwnFeature] > 0.0).then(|| "holds the task's scenarios".to_owned());
        let first = is_own
            .or_else(|| said.next().map(|it| it.0))
            .unwrap_or_else(|| "files of its kind often change".to_owned());
        [first]
            .into_iter()
            .chain(
                said.take(MOST_REASONS - 1)
                    .filter(|it| it.1 > 0.1)
                    .map(|it| it.0),
            )
            .collect()
    }

    fn say(&self, topic: Topic, place: usize, file: FileId) -> Option<String> {
        let (evidence, past) = (self.evidence, &self.ground.past);
        match topic {
            Topic::Prior => None,
            Topic::Reach => {
                Some(Hop::summary(&evidence.reach.chain(file))).filter(|it| !it.is_empty())
            }
            Topic::Page => match evidence.lacking.iter().find(|it| it.0 == file) {
                Some((_, text)) => Some(format!(
                    "part of the page where a new step expects \"{text}\""
                )),
                None if evidence.rows[place][Signal::PageRank] > 0.0 => {
                    Some("part of a page that the new steps act on".to_owned())
                }
                None => None,
            },
            Topic::Lack => {
                let (.., node) = evidence
                    .reach
                    .lacks()
                    .find(|&(lack, name, _)| evidence.reach.owner(lack, name) == Some(file))?;
                Some(Hop::summary(
                    &evidence.reach.graph.chain(&evidence.reach.new, node),
                ))
            }
            Topic::Path => Some(format!(
                "its path has the task's {}",
                self.words_in(&self.ground.survey.paths[file.index()])?
            )),
            Topic::Words => Some(format!(
                "its text has the task's {}",
                self.words_in(&self.app.files[file].facts.words)?
            )),
            Topic::Quotes => {
                let quotes = evidence.query.quotes.iter().zip(&evidence.quotes);
                let holders = quotes
                    .flat_map(|(quote, showing)| showing.groups().map(|files| (quote, files)));
                let ((part, text), _) = holders
                    .filter(|it| it.1.contains(&file))
                    .min_by_key(|it| it.1.len())?;
                Some(format!(
                    "has the text \"{text}\", which the tests {}",
                    if matches!(part, Part::Dropped) {
                        "drop"
                    } else {
                        "use"
                    }
                ))
            }
            Topic::Lately => {
                let (count, of) = [20, 100, 500]
                    .into_iter()
                    .map(|window| past.lately(file, window))
                    .find(|it| it.0 > 1)?;
                Some(format!("changed in {count} of the last {of} commits"))
            }
            Topic::Feature => match past.on_features(self.app, self.task, file, 10) {
                (0, _) => None,
                (_, 1) => Some("changed in the only past task on this feature".to_owned()),
                (count, of) => Some(format!(
                    "changed in {count} of the last {of} tasks on this feature"
                )),
            },
            // The most similar tasks are usually those on the same feature, which is plainer to say.
            Topic::Similar if past.on_features(self.app, self.task, file, 10).0 > 1 => {
                self.say(Topic::Feature, place, file)
            }
            Topic::Similar => {
                let similar = self
                    .similar
                    .get_or_init(|| past.similar(&evidence.precedents));
                let own = similar.iter().filter(|work| work.has(file)).collect_vec();
                let example = own.first()?.id.short();
                Some(match own.len() {
                    1 => format!("changed in {example}, a past task with similar words"),
                    count => format!(
                        "changed in {count} past tasks with similar words, such as {example}"
                    ),
                })
            }
            Topic::Neighbours => {
                let first = evidence
                    .rows
                    .iter()
                    .map(|row| row[Signal::First])
                    .collect_vec();
                let (other, how) = evidence.links.strongest(place, &first)?;
                let path = &evidence.candidates[other].path;
                let name = view_name(path).unwrap_or(layout::file_name(path));
                Some(format!("{how} {name}"))
            }
        }
    }

    fn words_in(&self, bag: &Bag) -> Option<String> {
        let telling = self
            .telling_words
            .get_or_init(|| self.evidence.query.telling_words(self.app));
        let shared = telling
            .iter()
            .filter(|(term, _)| bag.count(*term) > 0)
            .take(3)
            .map(|(_, word)| format!("\"{word}\""))
            .collect_vec();
        (!shared.is_empty()).then(|| {
            format!(
                "word{} {}",
                if shared.len() == 1 { "" } else { "s" },
                shared.join(", ")
            )
        })
    }
}
