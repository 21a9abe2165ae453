//! Tells which of the named people a task belongs to, though trackers and git spell a name differently.

use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// The people who were named, and after them everyone else who has a task.
pub struct People {
    pub names: Vec<String>,
    /// How many were named.
    pub team_size: usize,
    words: Vec<Vec<String>>,
    /// For each named person, the other spellings that were taken for them.
    spellings: Vec<Vec<String>>,
}

impl People {
    pub fn new(named: &[String]) -> Result<Self> {
        let names = named.iter().map(|name| name.trim().to_owned());
        let names = names.filter(|name| !name.is_empty()).collect_vec();
        if let Some(twice) = names.iter().duplicates_by(|name| words(name)).next() {
            bail!("`{twice}` is named twice; name each person once");
        }
        Ok(Self {
            team_size: names.len(),
            words: names.iter().map(|name| words(name)).collect(),
            spellings: vec![Vec::new(); names.len()],
            names,
        })
    }

    /// The first named person who has one of `spellings`, or else the outsider who has the first of them.
    pub fn identify(&mut self, spellings: &[&str]) -> Result<Option<usize>> {
        for spelling in spellings {
            if let Some(person) = self.in_team(spelling)? {
                return Ok(Some(person));
            }
        }
        let Some(&name) = spellings.first() else {
            return Ok(None);
        };
        let own = words(name);
        let known = self.words.iter().position(|other| *other == own);
        Ok(Some(known.unwrap_or_else(|| {
            self.names.push(name.to_owned());
            self.words.push(own);
            self.names.len() - 1
        })))
    }

    fn in_team(&mut self, spelling: &str) -> Result<Option<usize>> {
        let (own, team) = (words(spelling), &self.words[..self.team_size]);
        if let Some(person) = team.iter().position(|name| name.concat() == own.concat()) {
            return Ok(Some(person));
        }
        let fitting = team.iter().positions(|name| may_be_one(name, &own));
        let person = match fitting.collect_vec()[..] {
            [] => return Ok(None),
            [person] => person,
            [first, second, ..] => bail!(
                "`{spelling}` could be `{}` or `{}`; write the names as the tasks have them",
                self.names[first],
                self.names[second]
            ),
        };
        for earlier in &self.spellings[person] {
            ensure!(
                may_be_one(&words(earlier), &own),
                "`{}` could be `{earlier}` or `{spelling}`; write the whole name",
                self.names[person]
            );
        }
        if !self.spellings[person]
            .iter()
            .any(|earlier| earlier == spelling)
        {
            self.spellings[person].push(spelling.to_owned());
        }
        Ok(Some(person))
    }
}

/// The words of a name, without case or accents, and without the host of an e-mail address.
fn words(name: &str) -> Vec<String> {
    let local = name
        .trim_start_matches('@')
        .split('@')
        .next()
        .unwrap_or(name);
    let letters = local.nfkd().filter(|&letter| !is_combining_mark(letter));
    let plain: String = letters.flat_map(char::to_lowercase).collect();
    let words = plain.split(|letter: char| !letter.is_alphanumeric());
    words
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// Whether one name is a part of the other, as a first name is of a whole one.
fn may_be_one(a: &[String], b: &[String]) -> bool {
    let is_part = |part: &[String], whole: &[String]| {
        !part.is_empty() && part.iter().all(|word| whole.contains(word))
    };
    is_part(a, b) || is_part(b, a)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_person_is_known_by_any_usual_spelling() {
        let mut people = People::new(&["rene".into(), "Second Dev".into()]).unwrap();
        for (spelling, person) in [
            ("René Tester", 0),
            ("rene.tester@example.com", 0),
            ("@seconddev", 1),
            ("Second", 1),
            ("Renesmee", 2),
            ("renesmee", 2),
        ] {
            assert_eq!(
                people.identify(&[spelling]).unwrap(),
                Some(person),
                "{spelling}"
            );
        }
        let error = people.identify(&["Rene Other"]).unwrap_err().to_string();
        assert!(error.contains("write the whole name"), "{error}");
    }
}
