#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| haloprobe_fuzz::scan(b"PK\x03\x04", bytes));
