//! Runs a suite against an app, and judges each golden edge.
//!
//! ```text
//! runner ─► inquiry ─► player ─► device ─► target (web, native)
//!                         ├────► inspector ─► layout
//!                         └────► oracle, transient ─► mask ─► view ─► picture
//! ```

mod capabilities;
mod device;
mod failure;
mod finger;
mod inquiry;
mod inspector;
mod layout;
mod mask;
mod native;
mod native_view;
mod oracle;
mod outcome;
mod picture;
mod player;
mod rect;
mod reset;
mod runner;
mod target;
mod transient;
mod view;
mod web;

pub(super) use self::device::Device;
pub use self::{
    device::{Conditions, Timing},
    native::Native,
    outcome::{Finding, Outcome, Pictures, Run, Status},
    runner::{require_locators, run},
    target::Target,
    web::Web,
};
