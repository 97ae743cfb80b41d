//! Device nodes.
//!
//! Each is a fresh descriptor of one sparse in-memory file, so that `mmap` on it needs no help. The
//! file position says which node a descriptor is, which survives `dup` and needs no hook on `close`.

use std::ffi::{CString, c_int};
use std::fs::File;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::MetadataExt;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{io, mem, thread};

use vgpu::fault::Kind;
use vgpu::machine::{Gpu, Setup};

use crate::{Errno, give_up};

/// Offsets in the file of the pages that are not allocated.
pub const MMIO_PAGE: u64 = 0x1000;
pub const EVENT_PAGE: u64 = 0x1_0000;
pub const DOORBELL_PAGES: u64 = 0x10_0000;
const FIRST_ALLOCATION: u64 = 0x20_0000;
const FILE_BYTES: u64 = 1 << 46;

static FILE: OnceLock<File> = OnceLock::new();

#[derive(Clone, Copy)]
pub enum Node {
    Kfd,
    Npu,
    Render(Gpu),
}

impl Node {
    /// The node at `path`, if the machine has one there.
    pub fn at(setup: &Setup, path: &[u8]) -> Option<Self> {
        let path = str::from_utf8(path).ok()?;
        let node = match path {
            "/dev/kfd" => Self::Kfd,
            "/dev/accel/accel0" => Self::Npu,
            _ => {
                let minor: u32 = path.strip_prefix("/dev/dri/renderD")?.parse().ok()?;
                Self::Render(
                    setup
                        .machine
                        .gpus()
                        .find(|gpu| gpu.render_minor() == minor)?,
                )
            }
        };
        setup.root.join(&path[1..]).exists().then_some(node)
    }

    /// The node that `fd` was opened as.
    pub fn of(setup: &Setup, fd: c_int) -> Option<Self> {
        let ours = FILE.get()?.metadata().ok()?;
        // SAFETY: all-zero bytes are a valid `stat`, and both calls accept any descriptor.
        let position = unsafe {
            let mut status: libc::stat = mem::zeroed();
            let same = libc::fstat(fd, &mut status) == 0
                && (status.st_dev, status.st_ino) == (ours.dev(), ours.ino());
            same.then(|| libc::lseek(fd, 0, libc::SEEK_CUR))?
        };
        let mut all = [Self::Kfd, Self::Npu]
            .into_iter()
            .chain(setup.machine.gpus().map(Self::Render));
        all.find(|node| i64::from(node.minor()) == position)
    }

    /// A number that tells the nodes apart.
    pub fn minor(self) -> u32 {
        match self {
            Self::Kfd => 0,
            Self::Npu => 1,
            Self::Render(gpu) => gpu.render_minor(),
        }
    }

    pub fn is_denied(self, setup: &Setup) -> bool {
        let machine = &setup.machine;
        match self {
            Self::Render(gpu) => {
                machine.gpu_has(gpu, Kind::Denied) || machine.gpu_has(gpu, Kind::DeniedRenderNode)
            }
            _ => machine.has(Kind::Denied),
        }
    }

    pub fn open(self, setup: &Setup) -> Result<c_int, Errno> {
        if self.is_denied(setup) {
            return Err(libc::EACCES);
        }
        while matches!(self, Self::Kfd) && setup.machine.has(Kind::StuckOpen) {
            thread::park();
        }
        let path = CString::new(format!("/proc/self/fd/{}", file().as_raw_fd()))
            .map_err(|_| libc::EINVAL)?;
        // SAFETY: the path is NUL-terminated, and the descriptor is used only if it is one.
        unsafe {
            match libc::open(path.as_ptr(), libc::O_RDWR | libc::O_CLOEXEC) {
                -1 => Err(*libc::__errno_location()),
                fd => {
                    libc::lseek(fd, self.minor().into(), libc::SEEK_SET);
                    Ok(fd)
                }
            }
        }
    }
}

/// The file behind every node.
pub fn file() -> &'static File {
    let create = || -> io::Result<File> {
        // SAFETY: the name is NUL-terminated, and a descriptor that comes back is ours alone.
        let file = unsafe {
            match libc::memfd_create(c"vgpu".as_ptr(), libc::MFD_CLOEXEC) {
                -1 => return Err(io::Error::last_os_error()),
                fd => File::from_raw_fd(fd),
            }
        };
        file.set_len(FILE_BYTES)?;
        Ok(file)
    };
    FILE.get_or_init(|| {
        create().unwrap_or_else(|error| give_up(format_args!("no device memory: {error}")))
    })
}

/// The offset of a stretch of the file that nothing else uses.
pub fn reserve(bytes: u64) -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(FIRST_ALLOCATION);
    NEXT.fetch_add(bytes.next_multiple_of(4096), Ordering::Relaxed)
}
