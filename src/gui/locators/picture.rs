//! Cuts elements out of a screenshot, and compares how they look.

use std::io::Cursor;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use image::{ImageFormat, RgbImage, imageops};
use itertools::iproduct;
use serde::Deserialize;

use super::element::Element;

/// A thumbnail is this many samples wide and high.
const SIDE: u32 = 16;

/// Of a larger element, a picture keeps the top left corner.
const LARGEST: (u32, u32) = (640, 320);

/// The part of the page that a screenshot shows, in the coordinates of its elements.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct View {
    pub left: f64,
    pub top: f64,
    pub width: f64,
}

pub struct Screenshot {
    /// As the browser sent it: PNG, in Base64.
    pub png: String,
    image: RgbImage,
    view: View,
}

impl Screenshot {
    /// `png` is in Base64.
    pub fn decode(png: &str, view: View) -> Result<Self> {
        let decode =
            || anyhow::Ok(image::load_from_memory(&BASE64_STANDARD.decode(png)?)?.into_rgb8());
        Ok(Self {
            image: decode().context("cannot read the browser's screenshot")?,
            png: png.into(),
            view,
        })
    }

    /// The element as PNG in Base64, if the screenshot shows it.
    pub fn picture(&self, element: &Element) -> Option<String> {
        let [x, y, width, height] = self.area(element)?;
        let part = imageops::crop_imm(
            &self.image,
            x,
            y,
            width.min(LARGEST.0),
            height.min(LARGEST.1),
        );
        let mut png = Cursor::new(Vec::new());
        part.to_image().write_to(&mut png, ImageFormat::Png).ok()?;
        Some(BASE64_STANDARD.encode(png.into_inner()))
    }

    /// Sampled, not averaged, so that a large element costs no more than a small one.
    pub fn thumbnail(&self, element: &Element) -> String {
        let Some([x, y, width, height]) = self.area(element) else {
            return String::new();
        };
        let middle = |step: u32, length: u32| (2 * step + 1) * length / (2 * SIDE);
        let sample = |(row, column)| {
            let pixel = self
                .image
                .get_pixel(x + middle(column, width), y + middle(row, height));
            char::from_digit(pixel.0.map(u32::from).iter().sum::<u32>() / 48, 16)
        };
        iproduct!(0..SIDE, 0..SIDE).filter_map(sample).collect()
    }

    fn area(&self, element: &Element) -> Option<[u32; 4]> {
        let scale = f64::from(self.image.width()) / self.view.width;
        let across = |x: f64| (((x - self.view.left) * scale) as u32).min(self.image.width());
        let down = |y: f64| (((y - self.view.top) * scale) as u32).min(self.image.height());
        let (x, y) = (across(element.x), down(element.y));
        let width = across(element.x + element.width).saturating_sub(x);
        let height = down(element.y + element.height).saturating_sub(y);
        (width > 0 && height > 0 && !element.hidden).then_some([x, y, width, height])
    }
}

/// How alike two thumbnails are, from 0 to 1.
pub fn similarity(left: &str, right: &str) -> f64 {
    if left.is_empty() || left.len() != right.len() {
        return 0.0;
    }
    let shade = |digit: char| digit.to_digit(16).unwrap_or(0);
    let distance: u32 = left
        .chars()
        .zip(right.chars())
        .map(|(a, b)| shade(a).abs_diff(shade(b)))
        .sum();
    1.0 - f64::from(distance) / (15.0 * left.len() as f64)
}

/// Whether two thumbnails show the same drawing. Two blank ones show nothing.
pub fn same_drawing(left: &str, right: &str) -> bool {
    let inside = left
        .get(3 * SIDE as usize..13 * SIDE as usize)
        .unwrap_or_default()
        .as_bytes();
    let mut shades = inside.chunks(SIDE as usize).flat_map(|row| &row[3..13]);
    shades
        .next()
        .is_some_and(|first| shades.any(|shade| shade != first))
        && similarity(left, right) > 0.99
}
