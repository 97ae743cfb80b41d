#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| haloprobe_fuzz::scan(b"\x7fELF\x02\x01", bytes));
