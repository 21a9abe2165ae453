//! Ranks a page of 5,000 elements for one locator, and compares that with reading the page from
//! Chromium. Ends with status 1 if ranking is the slower. Needs Chromium and chromedriver.

use std::{
    hint::black_box,
    process::ExitCode,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use taiti::{
    locators::{
        matching::{self, Comparison, Model, Scene, paper},
        page::Page,
    },
    webdriver::{Driver, Screen, Settings},
};

const RUNS: usize = 11;

fn main() -> Result<ExitCode> {
    let driver = Driver::browser(&Settings::default(), Screen::Desktop { width: 1280, height: 900 })?;
    let show = |button: &str| {
        driver.execute::<()>("document.body.innerHTML = arguments[0]", &[table(button).into()])?;
        Page::read(&driver, None, &[])
    };
    let (before, after) = (show("Renew")?, show("Renew loan")?);
    let old = before.elements.iter().find(|it| it.id == "renew-250").context("the page has no button")?;
    let rivals = matching::rivals(old, &before.elements, |it| it.tag == "button");

    let reading = median(|| Page::read(&driver, None, &[]).map(drop))?;
    // As in a repair: from the bare elements, with the recorded rivals competing.
    let default = median(|| {
        let scene = Scene::new(&after.elements);
        let comparison = Comparison::new([old].into_iter().chain(&rivals), &scene);
        let best = comparison.weigh_by_identity(Model::shipped()).rank(0, |_| true).accepted();
        best.filter(|it| after.elements[*it].id == old.id).map(drop).context("the button was not found again")
    })?;
    let paper = median(|| {
        black_box(matching::rank_as_paper(&paper::scores(old, &after.elements), &after.elements, |_| true));
        Ok(())
    })?;

    println!("locators: a page of {} elements, median of {RUNS} runs", after.elements.len());
    for (name, time) in [("read from Chromium", reading), ("rank, default", default), ("rank, paper", paper)]
    {
        println!("  {name:<20}{:>7.1} ms", time.as_secs_f64() * 1000.0);
    }
    Ok(if default.max(paper) < reading { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// 500 rows of 10 elements.
fn table(button: &str) -> String {
    let mut random = fastrand::Rng::with_seed(1);
    let mut word = || (0..random.usize(4..10)).map(|_| random.lowercase()).collect::<String>();
    let row = |at| {
        let (title, author) = (format!("{} {} {}", word(), word(), word()), word());
        format!(
            "<tr class=loan><td><input type=checkbox name='loan[{at}]'><td><a href='/books/{at}'>{title}</a>\
             <td><span class=author>{author}</span><td>{at} days<td><button id=renew-{at}>{button}</button>"
        )
    };
    format!("<table>{}</table>", (0..500).map(row).collect::<String>())
}

fn median(mut work: impl FnMut() -> Result<()>) -> Result<Duration> {
    let mut times = Vec::new();
    for _ in 0..RUNS {
        let start = Instant::now();
        work()?;
        times.push(start.elapsed());
    }
    times.sort();
    Ok(times[RUNS / 2])
}
