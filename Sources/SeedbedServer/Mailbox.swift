import Foundation
import SeedbedBase
import SeedbedHTTP

/// How other threads reach a loop: a queue, and a pipe that wakes the loop when the queue stops being empty.
final class Mailbox: Sendable {
    enum Message: Sendable {
        case connection(Int32, Admission)
        case answer(Response, descriptor: Int32, serial: Int, client: Client)
        /// The budget needs what this connection holds.
        case evict(descriptor: Int32, connection: Int)
        case stop(deadline: Double)
    }

    /// Readable when there are messages.
    let descriptor: Int32
    private let wakeDescriptor: Int32
    private let messages: Locked<[Message]> = Locked([])

    init() throws {
        var ends: [Int32] = [0, 0]
        guard pipe(&ends) == 0 else { throw Failure.system("make a pipe", remedy: "Lower --workers.") }
        ends.forEach(makeNonBlocking)
        descriptor = ends[0]
        wakeDescriptor = ends[1]
    }

    deinit {
        close(descriptor)
        close(wakeDescriptor)
    }

    func post(_ new: [Message]) {
        let wasEmpty: Bool = messages.withLock { messages in
            defer { if messages.isEmpty { messages = new } else { messages += new } }
            return messages.isEmpty
        }
        if wasEmpty { _ = write(wakeDescriptor, "!", 1) }
    }

    /// For a thread that has nothing else to wait for.
    func waitForMessages() {
        var entry = pollfd(fd: descriptor, events: Int16(POLLIN), revents: 0)
        poll(&entry, 1, -1)
    }

    func take() -> [Message] {
        var wakeBytes: UInt64 = 0
        _ = read(descriptor, &wakeBytes, 8)
        return messages.withLock { messages in
            defer { messages = [] }
            return messages
        }
    }
}
