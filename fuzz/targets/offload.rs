#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| haloprobe_fuzz::scan(b"\x10\xff\x10\xad", bytes));
