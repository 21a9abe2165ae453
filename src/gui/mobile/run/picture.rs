//! Screenshots, and where two of them differ.

use std::{cell::OnceCell, io::Cursor};

use image::{ImageFormat, ImageReader, Rgb, RgbImage};

use super::rect::Rect;
use crate::gui::webdriver::{Error, Result};

/// Anti-aliasing and dithering move a colour channel by less than this.
const TOLERANCE: u8 = 24;
/// Text or a drawing has at least this much more contrast than a blank area.
const CLEAR_DETAIL: u8 = 96;

pub(super) struct Picture {
    pub png: Vec<u8>,
    size: (u32, u32),
    /// Decoded on demand, as most pictures are only found to equal the one before.
    pixels: OnceCell<RgbImage>,
}

impl Picture {
    pub fn new(png: Vec<u8>) -> Result<Self> {
        let size = ImageReader::with_format(Cursor::new(&png), ImageFormat::Png).into_dimensions();
        Ok(Self {
            size: size.map_err(not_png)?,
            png,
            pixels: OnceCell::new(),
        })
    }

    pub fn bounds(&self) -> Rect {
        Rect {
            x: 0.0,
            y: 0.0,
            width: self.size.0.into(),
            height: self.size.1.into(),
        }
    }

    fn pixels(&self) -> Result<&RgbImage> {
        if let Some(pixels) = self.pixels.get() {
            return Ok(pixels);
        }
        let decoded =
            image::load_from_memory_with_format(&self.png, ImageFormat::Png).map_err(not_png)?;
        Ok(self.pixels.get_or_init(|| decoded.into_rgb8()))
    }

    /// The pixels that differ outside `masked`. Where the sizes differ, that is all of them.
    pub fn changes(&self, other: &Self, masked: &[Rect]) -> Result<Vec<(u32, u32)>> {
        let (width, height) = other.size;
        if self.size != other.size {
            return Ok(itertools::iproduct!(0..width, 0..height).collect());
        }
        let mut changes = Vec::new();
        if self.png == other.png {
            return Ok(changes);
        }
        let row = 3 * width as usize;
        for (y, (ours, theirs)) in
            (0..).zip(self.pixels()?.chunks(row).zip(other.pixels()?.chunks(row)))
        {
            if ours == theirs {
                continue;
            }
            let masked: Vec<_> = masked
                .iter()
                .filter(|rect| rect.contains((rect.x, y.into())))
                .collect();
            for (x, (ours, theirs)) in (0..).zip(ours.chunks(3).zip(theirs.chunks(3))) {
                if differ(ours, theirs)
                    && !masked
                        .iter()
                        .any(|rect| rect.contains((x.into(), y.into())))
                {
                    changes.push((x, y));
                }
            }
        }
        Ok(changes)
    }

    /// How `area` looks, in terms that hardly depend on its scale.
    pub fn look(&self, area: &Rect) -> Result<Look> {
        let pixels = self.pixels()?;
        let (mut sum, mut count, mut darkest, mut lightest) = ([0_u64; 3], 0, u8::MAX, 0);
        for (x, y) in self.points(area) {
            let colour = pixels.get_pixel(x, y).0;
            (0..3).for_each(|channel| sum[channel] += u64::from(colour[channel]));
            let grey = colour[0] / 4 + colour[1] / 2 + colour[2] / 4;
            (count, darkest, lightest) = (count + 1, darkest.min(grey), lightest.max(grey));
        }
        Ok(Look {
            mean: sum.map(|it| (it / count.max(1)) as u8),
            contrast: lightest.saturating_sub(darkest),
        })
    }

    fn points(&self, area: &Rect) -> impl Iterator<Item = (u32, u32)> + use<> {
        let Rect {
            x,
            y,
            width,
            height,
        } = area.intersection(&self.bounds()).unwrap_or_default();
        itertools::iproduct!(x as u32..(x + width) as u32, y as u32..(y + height) as u32)
    }

    /// Whether the picture is of one colour.
    pub fn is_blank(&self) -> Result<bool> {
        let mut pixels = self.pixels()?.pixels();
        let first = pixels.next();
        Ok(first.is_none_or(|first| pixels.all(|pixel| !differ(&pixel.0, &first.0))))
    }

    pub fn blacked_out(&self, areas: &[Rect]) -> Result<Self> {
        /// Letters spill over an element's box by up to this many pixels.
        const SPILL: f64 = 2.0;
        if areas.is_empty() {
            return Self::new(self.png.clone());
        }
        let mut image = self.pixels()?.clone();
        for (x, y) in areas
            .iter()
            .flat_map(|area| self.points(&area.grown(SPILL)))
        {
            image.put_pixel(x, y, Rgb([0; 3]));
        }
        Self::new(encode(&image)?)
    }

    /// This picture faded, as PNG: blue where it was masked, and red in `areas` and at `pixels`.
    pub fn marked(
        &self,
        masked: &[Rect],
        areas: &[Rect],
        pixels: &[(u32, u32)],
    ) -> Result<Vec<u8>> {
        const RED: [u8; 3] = [225, 0, 45];
        let mut image = self.pixels()?.clone();
        image
            .iter_mut()
            .for_each(|channel| *channel = 170 + *channel / 3);
        for (rects, tint) in [(masked, [90, 150, 255]), (areas, RED)] {
            for (x, y) in rects.iter().flat_map(|rect| self.points(rect)) {
                let Rgb(colour) = image.get_pixel_mut(x, y);
                *colour = std::array::from_fn(|it| colour[it] - colour[it] / 5 + tint[it] / 5);
            }
        }
        pixels
            .iter()
            .for_each(|&(x, y)| image.put_pixel(x, y, Rgb(RED)));
        encode(&image)
    }
}

/// Whether two colours differ by more than drawing explains.
fn differ(one: &[u8], other: &[u8]) -> bool {
    one != other && (0..3).any(|channel| one[channel].abs_diff(other[channel]) > TOLERANCE)
}

fn encode(image: &RgbImage) -> Result<Vec<u8>> {
    let mut png = Cursor::new(Vec::new());
    image
        .write_to(&mut png, ImageFormat::Png)
        .map_err(not_png)?;
    Ok(png.into_inner())
}

fn not_png(error: image::ImageError) -> Error {
    Error::Lost(format!(
        "the driver's screenshot is not a PNG picture: {error}"
    ))
}

pub(super) struct Look {
    mean: [u8; 3],
    contrast: u8,
}

impl Look {
    /// Of about the same colour, and not blank where the other has detail.
    pub fn resembles(&self, other: &Self) -> bool {
        let blanked = self.contrast.min(other.contrast) < TOLERANCE
            && self.contrast.abs_diff(other.contrast) > CLEAR_DETAIL;
        !blanked && (0..3).all(|it| self.mean[it].abs_diff(other.mean[it]) <= 2 * TOLERANCE)
    }
}
