//! The packets of a copy-engine queue. Its pointers count bytes.

use std::sync::atomic::Ordering;

use vgpu::isa::{Memory, Problem};
use vgpu::trace::Event;

use crate::memory::View;
use crate::queue::Queue;
use crate::{NANOSECONDS_PER_TICK, events, now, record};

const NOP: u32 = 0;
const COPY: u32 = 1;
const FENCE: u32 = 5;
const TRAP: u32 = 6;
const POLL: u32 = 8;
const ATOMIC: u32 = 10;
const TIMESTAMP: u32 = 13;
const CACHE_CONTROL: u32 = 17;

pub fn consume(queue: &mut Queue, view: &mut View, position: u64) -> Result<(), Problem> {
    let mut words = [0u32; 8];
    for (index, word) in (0..).zip(&mut words) {
        *word =
            u32::from_le_bytes(view.array(queue.ring + (position + 4 * index) % queue.ring_bytes)?);
    }
    let wide = |index: usize| u64::from(words[index + 1]) << 32 | u64::from(words[index]);

    let length = match (words[0] & 0xff, words[0] >> 8 & 0xff) {
        (NOP, _) => 1 + (words[0] >> 16 & 0x3fff),
        (COPY, 0) => {
            record(queue.setup, queue.gpu, Event::Copy);
            view.copy(wide(5), wide(3), (words[1] & 0x3fff_ffff) as usize + 1)?;
            7
        }
        (FENCE, 0) => {
            view.atomic32(wide(1))?.store(words[3], Ordering::SeqCst);
            4
        }
        (TRAP, _) => {
            events::set(words[1] & 0xfff_ffff);
            2
        }
        (POLL, 0) => {
            // Without the top bit it polls a register, to flush a cache.
            if words[0] >> 31 == 1 {
                queue.wait_until(|| {
                    Ok(view.atomic32(wide(1))?.load(Ordering::Acquire) & words[4] == words[3])
                })?;
            }
            6
        }
        // The runtimes only ever add.
        (ATOMIC, _) => {
            view.atomic64(wide(1))?.fetch_add(wide(3), Ordering::SeqCst);
            8
        }
        (TIMESTAMP, _) => {
            view.write(wide(1), &(now() / NANOSECONDS_PER_TICK).to_le_bytes())?;
            3
        }
        (CACHE_CONTROL, _) => 5,
        (operation, form) => {
            return Err(Problem::NotModelled(format!(
                "SDMA operation {operation}, form {form}"
            )));
        }
    };
    queue.advance(view, position + 4 * u64::from(length))
}
