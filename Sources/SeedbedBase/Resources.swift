import Foundation

/// How many bytes may still be written to the disk that holds a folder. `Int.max` if that is not known.
package func freeSpace(in folder: String) -> Int {
    var disk = statvfs()
    guard statvfs(folder, &disk) == 0 else { return .max }
    let (bytes, overflows) = Int(clamping: disk.f_bavail).multipliedReportingOverflow(by: Int(clamping: disk.f_frsize))
    return overflows ? .max : bytes
}

/// The seconds of processor time that this process has used on threads other than the caller's.
package func processorTimeOfOtherThreads() -> Double {
    func seconds(on clock: clockid_t) -> Double {
        var time = timespec()
        clock_gettime(clock, &time)
        return Double(time.tv_sec) + Double(time.tv_nsec) / 1e9
    }
    #if os(Linux)
    return seconds(on: CLOCK_PROCESS_CPUTIME_ID) - seconds(on: CLOCK_THREAD_CPUTIME_ID)
    #else
    return seconds(on: _CLOCK_PROCESS_CPUTIME_ID) - seconds(on: _CLOCK_THREAD_CPUTIME_ID)
    #endif
}

/// A folder among the system's temporary ones that only this user can enter. Nil if someone else has its name.
package func ownTemporaryFolder(for purpose: String) -> String? {
    let folder = "\(NSTemporaryDirectory())/seedbed-\(purpose)-\(geteuid())"
    var info = stat()
    mkdir(folder, 0o700)
    return lstat(folder, &info) == 0 && info.st_uid == geteuid() && info.st_mode == S_IFDIR | 0o700 ? folder : nil
}
