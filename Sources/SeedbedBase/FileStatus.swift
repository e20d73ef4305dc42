import Foundation

/// What the system knows of a file at one moment. It is all zeros for a file that is not there.
package struct FileStatus: Equatable, Sendable {
    /// The same for as long as it is one file, under any name.
    package struct Identity: Equatable, Sendable {
        package let device: Int
        package let inode: Int
    }

    package struct Time: Equatable, Sendable {
        package let seconds: Int
        let nanoseconds: Int
    }

    package let identity: Identity
    package let size: Int
    /// How many names it has.
    package let links: Int
    package let modified: Time
    /// Unlike the time of modification, the time of change cannot be set back.
    private let changed: Time

    package init(path: String) { self.init { stat(path, &$0) } }
    init(descriptor: Int32) { self.init { fstat(descriptor, &$0) } }

    private init(_ fill: (inout stat) -> Int32) {
        var status = stat()
        _ = fill(&status)
        #if os(Linux)
        let times: (modified: timespec, changed: timespec) = (status.st_mtim, status.st_ctim)
        #else
        let times: (modified: timespec, changed: timespec) = (status.st_mtimespec, status.st_ctimespec)
        #endif
        identity = Identity(
            device: Int(truncatingIfNeeded: status.st_dev), inode: Int(truncatingIfNeeded: status.st_ino))
        size = Int(status.st_size)
        links = Int(status.st_nlink)
        modified = Time(seconds: times.modified.tv_sec, nanoseconds: times.modified.tv_nsec)
        changed = Time(seconds: times.changed.tv_sec, nanoseconds: times.changed.tv_nsec)
    }

    /// Changes whenever the file does.
    package var stamp: String { "\(identity.inode) \(size) \(changed.seconds).\(changed.nanoseconds)" }
}

package func fileStamp(of path: String) -> String { FileStatus(path: path).stamp }
