import Foundation

/// A value that threads share. Built on `NSLock`, since Thread Sanitizer falsely reports `Mutex`.
@usableFromInline package final class Locked<Value>: @unchecked Sendable {
    @usableFromInline let lock = NSLock()
    @usableFromInline var value: Value

    package init(_ value: Value) { self.value = value }

    @inlinable package func withLock<Result>(_ body: (inout Value) throws -> Result) rethrows -> Result {
        lock.lock()
        defer { lock.unlock() }
        return try body(&value)
    }
}

extension Locked where Value: Sendable {
    /// A copy of the value. One that is not safe to share is reached only through `withLock`.
    @inlinable package var current: Value { withLock { $0 } }
}
