//! What Windows needs done to the standard handles, and its flags for starting a process.

use std::fs::File;
use std::io::{self, stderr, stdin, stdout};
use std::os::windows::io::{AsRawHandle, IntoRawHandle};

use windows_sys::Win32::Foundation::{CloseHandle, HANDLE_FLAG_INHERIT, SetHandleInformation};
use windows_sys::Win32::System::Console::{
    FlushConsoleInputBuffer, STD_ERROR_HANDLE, SetStdHandle,
};
pub use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, DETACHED_PROCESS,
};

/// A child gets every inheritable handle, whatever its own stdio is set to. A host that held its
/// starter's pipe would keep `taskwatch list | more` waiting for as long as it lived.
#[expect(unsafe_code, reason = "the standard library cannot change a handle's inheritance")]
pub fn keep_stdio_from_children() {
    for handle in [stdin().as_raw_handle(), stdout().as_raw_handle(), stderr().as_raw_handle()] {
        // SAFETY: It takes no pointer, and fails for a missing handle, which no child can inherit.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}

/// Closes stderr, so that its reader sees the end. What is written to it later goes nowhere.
#[expect(unsafe_code, reason = "the standard library cannot replace stderr")]
pub fn discard_stderr() -> io::Result<()> {
    let nowhere = File::options().write(true).open("NUL")?.into_raw_handle();
    let writing = stderr().lock();
    let old = writing.as_raw_handle();
    // SAFETY: The standard library looks the handle up for each write, and the lock holds those off.
    if unsafe { SetStdHandle(STD_ERROR_HANDLE, nowhere) == 0 || CloseHandle(old) == 0 } {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}

#[expect(unsafe_code, reason = "the standard library cannot flush a console's input")]
pub fn discard_typed() {
    // SAFETY: It takes no pointer, and fails for what is no console, where nothing was typed.
    unsafe { FlushConsoleInputBuffer(stdin().as_raw_handle()) };
}
