//! The states that a crawl has found, and which of them a page belongs to.
//!
//! Pages that differ only in their data are one state. An id in an address is plainly data. A word,
//! as in `/posts/hello`, is taken for data when the pages are built alike.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{
    address::Address,
    survey::{Control, Kind, Survey},
};
use crate::gui::mobile::{locator::Locator, model::Action};

/// Two pages are built alike when they share this much of their skeletons.
const ALIKE: f64 = 0.7;
/// Addresses such as `/alice` and `/bob` are records only if a list of this many rows links to them.
/// A shorter one is more likely a menu of `/about` and `/contact`.
const SHORTEST_LIST_OF_RECORDS: usize = 5;
/// After this many addresses of one family led to known states, the others are not tried.
const MOST_REPEATS: usize = 3;

/// One state.
pub(super) struct Screen {
    /// The first page that was seen of it. Its landmarks are those that all its pages have.
    pub page: Survey,
    /// The landmarks of that first page.
    pub all_landmarks: Vec<Locator>,
    pub address: Address,
    /// The position of the segment that is a record's name, once two such pages were seen.
    pub varying: Option<usize>,
    /// How it was first reached. The first screen has none.
    pub way: Option<Way>,
    /// It comes before the login.
    pub is_signed_out: bool,
}

pub(super) struct Way {
    /// The index of the screen that it starts from.
    pub from: usize,
    /// The control that was used. The login has none.
    pub control: Option<Control>,
    /// Without its name or its states.
    pub action: Action,
    /// A locator for the action that holds for any record.
    pub general: Option<Locator>,
    /// The browser's history has the same entry as before.
    pub keeps_history: bool,
}

/// The addresses that differ from one another only in their query, or in the segment that is `None`.
type Family = Vec<Option<String>>;

pub(super) struct Screens {
    pub all: Vec<Screen>,
    /// The segments of the folder that the first page is in, such as `admin`.
    pub base: Vec<String>,
    /// How often an address of each family has led to a known state.
    repeats: FxHashMap<Family, usize>,
}

impl Screens {
    pub fn new(base: Vec<String>) -> Self {
        Self {
            all: Vec::new(),
            base,
            repeats: FxHashMap::default(),
        }
    }

    pub fn add(&mut self, page: Survey, way: Option<Way>, is_signed_out: bool) -> usize {
        let address = page.address();
        self.all.push(Screen {
            all_landmarks: page.landmarks.clone(),
            varying: None,
            address,
            page,
            way,
            is_signed_out,
        });
        self.all.len() - 1
    }

    /// Adds `page` to the state that it belongs to, and says whether there is one. `control` led to
    /// it from `origin`.
    pub fn absorb(&mut self, page: &Survey, control: &Control, origin: &Survey) -> bool {
        let address = page.address();
        let stayed = !control.is_link() && address.segments == origin.address().segments;
        let is_home = |screen: &&mut Screen| {
            let is_same = if stayed {
                screen.address.segments == address.segments && offers(&screen.page) == offers(page)
            } else {
                screen.is_state_of(page, &address, control, self.base.len())
            };
            is_same && !screen.is_signed_out
        };
        let Some(screen) = self.all.iter_mut().find(is_home) else {
            return false;
        };
        if !stayed && page.text_hash != screen.page.text_hash {
            let varying = screen.address.sole_difference(&address);
            screen.varying = screen.varying.or(varying);
            screen
                .page
                .landmarks
                .retain(|landmark| page.landmarks.contains(landmark));
            *self.repeats.entry(family(&address, varying)).or_default() += 1;
        }
        true
    }

    /// Whether a link to `address` would only lead to a known state again.
    pub fn has_seen_enough_like(&self, address: &Address) -> bool {
        let mut places = (0..address.segments.len()).map(Some).chain([None]);
        places.any(|varying| {
            let own = family(address, varying);
            // A family that has proved to hold several states gets more tries.
            let states = self
                .all
                .iter()
                .filter(|screen| family(&screen.address, varying) == own);
            self.repeats
                .get(&own)
                .is_some_and(|&repeats| repeats >= MOST_REPEATS * states.count())
        })
    }

    /// The screens from the first to the one with this index.
    pub fn lineage(&self, index: usize) -> Vec<&Screen> {
        let parent = |screen: &&Screen| Some(&self.all[screen.way.as_ref()?.from]);
        let mut screens = Vec::from_iter(std::iter::successors(Some(&self.all[index]), parent));
        screens.reverse();
        screens
    }
}

impl Screen {
    /// Whether it shows one of many records.
    pub fn is_record(&self) -> bool {
        self.varying.is_some() || self.address.names_record()
    }

    /// Whether getting here may change what the browser or the server has stored.
    pub fn is_reached_by_pressing(&self) -> bool {
        self.control().is_some_and(|control| !control.is_link())
    }

    pub fn control(&self) -> Option<&Control> {
        self.way.as_ref()?.control.as_ref()
    }

    fn is_state_of(
        &self,
        page: &Survey,
        address: &Address,
        control: &Control,
        base: usize,
    ) -> bool {
        let is_alike =
            self.page.vocabulary == page.vocabulary && likeness(&self.page, page) >= ALIKE;
        let is_copy = self.page.text_hash == page.text_hash && self.page.skeleton == page.skeleton;
        if is_copy || self.address.segments == address.segments {
            let is_other_record = self.address == *address && address.names_record();
            let has_same_heading = !page.heading.is_empty() && self.page.heading == page.heading;
            return is_copy || is_other_record || has_same_heading || is_alike;
        }
        let (Some(position), Some(first)) = (self.address.sole_difference(address), self.control())
        else {
            return false;
        };
        let are_rows_of_one_list =
            first.place == control.place && control.rows >= SHORTEST_LIST_OF_RECORDS;
        let is_menu = first.is_in_navigation || control.is_in_navigation;
        is_alike && !is_menu && (position > base || are_rows_of_one_list)
    }
}

/// What can be done on a page. A button leads to a new state only if it changes this.
fn offers(page: &Survey) -> (BTreeSet<String>, &BTreeSet<String>) {
    let drawn = page
        .controls
        .iter()
        .filter(|control| control.kind != Kind::HiddenLink);
    (drawn.map(Control::signature).collect(), &page.vocabulary)
}

/// The share of their skeletons that two pages have in common.
fn likeness(one: &Survey, other: &Survey) -> f64 {
    let shared = one.skeleton.intersection(&other.skeleton).count();
    shared as f64 / one.skeleton.union(&other.skeleton).count().max(1) as f64
}

fn family(address: &Address, varying: Option<usize>) -> Family {
    let segments = address.segments.iter().enumerate();
    segments
        .map(|(position, segment)| (Some(position) != varying).then(|| segment.clone()))
        .collect()
}
