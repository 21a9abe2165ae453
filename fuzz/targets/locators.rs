#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| taiti::internals::fuzzing::locators(text));
