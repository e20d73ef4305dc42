import Foundation

/// An error for the person at the terminal. Its text names the cause and the remedy.
package struct Failure: Error, CustomStringConvertible {
    package let description: String
    /// The `errno` behind it, if a system call failed.
    package let code: Int32?

    package init(_ description: String, code: Int32? = nil) {
        self.description = description
        self.code = code
    }

    package var isOutOfSpace: Bool { [ENOSPC, EDQUOT, EFBIG].contains(code) }

    /// Describes the system call that just failed, as in "cannot open x: No such file or directory."
    package static func system(_ action: @autoclosure () -> String, remedy: String = "") -> Failure {
        let code = errno
        let text = "cannot \(action()): \(String(cString: strerror(code))). \(remedy)"
        return Failure(text.trimmingCharacters(in: .whitespaces), code: code)
    }
}
