//! Every integration test, in one binary. Tests that need a browser, Ruby or `../shared` are
//! `#[ignore]`d here and run by `.ci/run`.

mod demo_repository;

#[cfg(feature = "gui")]
mod mobile;

#[cfg(feature = "gui")]
mod server;

#[cfg(feature = "gui")]
mod signatures;

#[cfg(feature = "gui")]
mod webdriver;

mod formats;
mod gherkin;

mod patterns;

mod architecture;
mod cached;
mod check;
mod conflicts;
mod docs;
mod evaluate;
mod everyday;
#[cfg(feature = "gui")]
mod heat_map;
mod landing;
mod open_work;
mod other_steps;
mod pipelines;
mod planning;
mod project;
mod rails_oracle;
mod random_histories;
mod released;
mod rendering;
mod rendering_oracle;
mod stages;
mod team;

mod breaks;
mod command_line;
mod limits;
#[cfg(feature = "gui")]
mod locators;
mod ranked;
mod real_code;
mod repositories;
mod saved_files;
mod steps_and_deps;
mod tasks;
mod testi;
