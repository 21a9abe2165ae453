//! Judges the view after a feature against the view before it, by elements and by picture.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    mask::Mask,
    rect::Rect,
    view::{self, Shown, View},
};
use crate::gui::{mobile::feature::Oracle, webdriver::Result};

/// Equal pictures may differ in this share of their pixels: 46 of a screen of 360 by 640.
const NOISE: f64 = 0.0002;
const MOST_REASONS: usize = 8;
/// The parts of elements that are narrower than this many pixels are too small to compare.
const SMALLEST_PART: f64 = 8.0;

pub(super) struct Comparison<'a> {
    pub before: &'a View,
    pub after: &'a View,
    pub mask: &'a Mask,
    /// Whether a link may have been followed between the views.
    pub travelled: bool,
}

/// How a view breaks an oracle or an inspection. There are no reasons if it holds.
#[derive(Default)]
pub(super) struct Breach {
    pub reasons: Vec<String>,
    areas: Vec<Rect>,
    pixels: Vec<(u32, u32)>,
    masked: Vec<Rect>,
}

impl Breach {
    pub fn is_empty(&self) -> bool {
        self.reasons.is_empty()
    }

    pub fn picture(&self, after: &View) -> Result<Vec<u8>> {
        after
            .public_picture()?
            .marked(&self.masked, &self.areas, &self.pixels)
    }

    fn add(&mut self, element: &Shown, what: &str) {
        self.note(format!("{} {what}", element.name), Some(element.rect));
    }

    /// Adds a reason, with the area that shows it.
    pub fn note(&mut self, reason: String, area: Option<Rect>) {
        self.reasons.push(reason);
        self.areas.extend(area);
    }

    /// Keeps only as many reasons as anyone would read.
    pub fn shorten(&mut self) {
        if self.reasons.len() > MOST_REASONS {
            let more = self.reasons.drain(MOST_REASONS..).count();
            self.reasons.push(format!("and {more} more"));
        }
    }
}

/// The elements of two views, paired by what they show.
#[derive(Default)]
pub(super) struct Matching<'a> {
    pub shared: Vec<(&'a Shown, &'a Shown)>,
    pub gone: Vec<&'a Shown>,
    pub new: Vec<&'a Shown>,
    reordered: bool,
}

impl Comparison<'_> {
    pub fn judge(&self, oracle: Oracle) -> Result<Breach> {
        let keyboards = [self.before.keyboard, self.after.keyboard];
        let matching = self.matching(|element| {
            let centre = element.rect.centre();
            let is_under_keys = keyboards.iter().flatten().any(|keys| keys.contains(centre));
            (element.on_screen && !is_under_keys) || (oracle == Oracle::Equal && element.is_field)
        });
        let mut breach = Breach::default();
        let (no_loss, no_gain) = match oracle {
            Oracle::Equal => (true, true),
            Oracle::Subset => (false, true),
            Oracle::Superset => (true, false),
            Oracle::Overlap => (false, false),
        };
        let gone: FxHashMap<_, _> = matching.gone.iter().map(|it| (&it.path, it)).collect();
        let new: FxHashMap<_, _> = matching.new.iter().map(|it| (&it.path, it)).collect();
        for element in matching.gone.iter().filter(|_| no_loss) {
            match new.get(&element.path) {
                Some(now) => breach.add(
                    now,
                    &format!("changed from {} to {}", quote(element), quote(now)),
                ),
                None => breach.add(element, &format!("{} is gone", quote(element))),
            }
        }
        for element in matching.new.iter().filter(|_| no_gain) {
            match gone.get(&element.path) {
                Some(_) if no_loss => {}
                Some(was) => breach.add(
                    element,
                    &format!("changed from {} to {}", quote(was), quote(element)),
                ),
                None => breach.add(element, &format!("{} appeared", quote(element))),
            }
        }
        breach.shorten();
        match oracle {
            Oracle::Equal => self.equal_pictures(&matching, &mut breach)?,
            _ => self.related_pictures(oracle, &matching, &mut breach)?,
        }
        Ok(breach)
    }

    /// Pairs the elements for which `counts` holds.
    pub fn matching(&self, counts: impl Fn(&Shown) -> bool) -> Matching<'_> {
        let [before, after] = [self.before, self.after].map(|view| {
            view.elements
                .iter()
                .filter(|element| counts(element))
                .filter_map(|element| Some((self.mask.identity(element)?, element)))
                .collect_vec()
        });
        let [earlier_order, later_order] =
            [&before, &after].map(|elements| elements.iter().map(|(identity, _)| identity));
        let mut matching = Matching {
            reordered: !earlier_order.eq(later_order),
            ..Matching::default()
        };
        // Elements that stayed in place go first, so that a change is not blamed on its twin.
        let mut placed: FxHashMap<_, _> = after
            .iter()
            .map(|&(identity, it)| ((identity, &it.path), it))
            .collect();
        let mut moved = Vec::new();
        for &(identity, element) in &before {
            match placed.remove(&(identity, &element.path)) {
                Some(now) => matching.shared.push((element, now)),
                None => moved.push((identity, element)),
            }
        }
        let unplaced = after
            .iter()
            .filter(|(identity, it)| placed.contains_key(&(*identity, &it.path)));
        let mut unclaimed = unplaced.clone().rev().copied().into_group_map();
        for (identity, element) in moved {
            match unclaimed.get_mut(&identity).and_then(Vec::pop) {
                Some(now) => matching.shared.push((element, now)),
                None => matching.gone.push(element),
            }
        }
        let is_left = |identity| unclaimed.get_mut(identity).and_then(Vec::pop);
        matching.new = unplaced
            .map(|(identity, _)| identity)
            .filter_map(is_left)
            .collect();
        matching
    }

    fn equal_pictures(&self, matching: &Matching, breach: &mut Breach) -> Result<()> {
        if matching.reordered && breach.is_empty() {
            breach
                .reasons
                .push("the same elements are in another order".into());
        }
        breach.masked = self.mask.rects([self.before, self.after]);
        let links = self
            .after
            .elements
            .iter()
            .filter(|it| self.travelled && it.is_link);
        breach.masked.extend(links.map(|it| it.rect.grown(1.0)));
        breach.pixels = self
            .before
            .picture
            .changes(&self.after.picture, &breach.masked)?;
        let share = breach.pixels.len() as f64 / self.after.picture.bounds().area();
        if share > NOISE && breach.is_empty() {
            breach.reasons.push(format!(
                "the elements are the same, but {:.2}% of the picture differs",
                share * 100.0
            ));
        }
        Ok(())
    }

    /// The pictures are at different scales or offsets, so each shared element is compared alone.
    /// Fixed bars may cover some of them, so it takes most, or for an overlap all, to fail.
    fn related_pictures(
        &self,
        oracle: Oracle,
        matching: &Matching,
        breach: &mut Breach,
    ) -> Result<()> {
        let (before, after) = (&self.before.picture, &self.after.picture);
        let (mut compared, mut unlike) = (0, Vec::new());
        for (was, now) in matching
            .shared
            .iter()
            .filter(|(_, it)| !self.mask.covers(it))
        {
            let seen = was
                .rect
                .intersection(&before.bounds())
                .map(|part| part.mapped(&was.rect, &now.rect));
            let seen_in_both = seen.and_then(|part| part.intersection(&after.bounds()));
            let Some(part) =
                seen_in_both.filter(|part| part.width.min(part.height) >= SMALLEST_PART)
            else {
                continue;
            };
            compared += 1;
            if !before
                .look(&part.mapped(&now.rect, &was.rect))?
                .resembles(&after.look(&part)?)
            {
                unlike.push(part);
            }
        }
        let tolerated = if oracle == Oracle::Overlap {
            compared.max(1) - 1
        } else {
            compared / 2
        };
        if unlike.len() > tolerated {
            breach.reasons.push(format!(
                "{} of the {compared} elements in both views look different",
                unlike.len()
            ));
            breach.areas.extend(unlike);
        }
        // A scroll moves less than half a screen, so only what was above the middle may all leave.
        let middle = before.bounds().height / 2.0;
        let must_stay = matching
            .gone
            .iter()
            .any(|it| it.rect.y + it.rect.height > middle);
        if oracle == Oracle::Overlap && matching.shared.is_empty() && must_stay {
            breach
                .reasons
                .push("nothing that was on the screen is still there".into());
            breach.areas.push(after.bounds());
        } else if self.after.elements.is_empty() && !matching.gone.is_empty() && breach.is_empty() {
            breach.reasons.push("the screen is empty".into());
            breach.areas.push(after.bounds());
        }
        Ok(())
    }
}

fn quote(element: &Shown) -> String {
    view::quote(&element.content)
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use image::{ImageFormat, Rgb, RgbImage};

    use super::{super::picture::Picture, *};

    /// A column of labels, on a picture of one shade.
    fn view(labels: &[&str], shade: u8) -> View {
        let mut png = Cursor::new(Vec::new());
        RgbImage::from_pixel(40, 40, Rgb([shade; 3]))
            .write_to(&mut png, ImageFormat::Png)
            .unwrap();
        let element = |(row, label): (u32, &&str)| Shown {
            path: row.to_string(),
            name: format!("#{row}"),
            content: label.to_string(),
            rect: Rect {
                x: 0.0,
                y: f64::from(row * 10),
                width: 10.0,
                height: 10.0,
            },
            on_screen: true,
            ..Shown::default()
        };
        let elements = (0..).zip(labels).map(element).collect();
        View::new(
            elements,
            Picture::new(png.into_inner()).unwrap(),
            Vec::new(),
        )
    }

    fn judge(oracle: Oracle, before: &View, after: &View, mask: &Mask) -> Vec<String> {
        Comparison {
            before,
            after,
            mask,
            travelled: false,
        }
        .judge(oracle)
        .unwrap()
        .reasons
    }

    #[test]
    fn each_oracle_is_its_relation() {
        let (before, mask) = (view(&["a", "b", "c"], 0), Mask::default());
        let holds = |after: &[&str], shade| {
            [
                Oracle::Equal,
                Oracle::Subset,
                Oracle::Superset,
                Oracle::Overlap,
            ]
            .map(|oracle| judge(oracle, &before, &view(after, shade), &mask).is_empty())
        };
        assert_eq!(holds(&["a", "b", "c"], 0), [true, true, true, true]);
        assert_eq!(holds(&["c", "b", "a"], 0), [false, true, true, true]);
        assert_eq!(holds(&["b"], 0), [false, true, false, true]);
        assert_eq!(holds(&["a", "b", "c", "c"], 0), [false, false, true, true]);
        assert_eq!(holds(&["c", "d"], 0), [false, false, false, true]);
        assert_eq!(holds(&["d"], 0), [false; 4]);
        assert_eq!(holds(&[], 0), [false; 4]);
        assert_eq!(holds(&["a", "b", "c"], 255), [false; 4]);
    }

    #[test]
    fn a_clock_may_tick_but_not_vanish_and_hides_nothing_else() {
        let mut mask = Mask::default();
        mask.learn(&view(&["1", "3", "0:01"], 0), &view(&["1", "3", "0:02"], 0))
            .unwrap();
        let reasons = |after| {
            judge(
                Oracle::Equal,
                &view(&["1", "3", "0:03"], 0),
                &view(after, 0),
                &mask,
            )
        };
        assert_eq!(reasons(&["1", "3", "0:09"]), [""; 0]);
        assert_eq!(
            reasons(&["3", "3", "0:09"]),
            [r##"#0 changed from "1" to "3""##]
        );
        assert_eq!(reasons(&["1", "3"]), [r##"#2 "0:03" is gone"##]);
    }
}
