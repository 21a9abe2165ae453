//! Runs a suite against an app, and judges each golden edge.
//!
//! ```text
//! runner ─► inquiry ─► player ─► device ─► target (web, native)
//!                         └────► oracle ─► mask ─► view ─► picture
//! ```

mod device;
mod inquiry;
mod mask;
mod native;
mod native_view;
mod oracle;
mod outcome;
mod picture;
mod player;
mod rect;
mod runner;
mod target;
mod view;
mod web;

pub use self::{
    device::Timing,
    native::Native,
    outcome::{Outcome, Pictures, Run, Status},
    runner::{require_locators, run},
    target::Target,
    web::Web,
};
