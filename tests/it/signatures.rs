//! Has RBS check the Ruby that taiti ships against its signatures, as the tests run it.

use std::process::Command;

/// Every argument, block and result of these classes' methods must then have its declared type.
pub fn enforce(command: &mut Command) -> &mut Command {
    let classes = [
        "TaitiLocators::Capture",
        "TaitiLocators::Conversation",
        "TaitiLocators::Lookup",
        "TaitiLocators::Scenario",
        "TaitiMobile::App",
        "TaitiMobile::Capabilities",
        "TaitiMobile::Device",
        "TaitiMobile::Oracle",
    ];
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/src");
    command
        .env("RUBYOPT", "-rrbs/test/setup")
        .env("RBS_TEST_OPT", shlex::try_join(["-I", folder]).unwrap())
        .env("RBS_TEST_TARGET", classes.join(","))
}
