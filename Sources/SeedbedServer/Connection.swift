import SeedbedBase
import SeedbedHTTP

/// One client. It has one request in flight at a time, and reads only when all its answers have been sent:
/// that keeps answers in order, and makes a client that does not read wait.
final class Connection {
    /// How much a pipelining client gets before the loop's other clients have their turn.
    private static let requestsInTurn: Int = 64
    private static let bytesInTurn: Int = 64 << 10

    /// What the connection is waiting for.
    private enum Phase { case nextRequest, head, body, answer, sending, lingering, closed }

    private enum Ending {
        /// The client has nothing more to send.
        case now
        /// Closing with input unread sends a reset, which can destroy the answer (RFC 9112 §9.6).
        case afterLingering
    }

    private let loop: Loop
    private let admission: Admission
    // These are used many times for each request, where run-time exclusivity checks would be a measurable cost.
    @exclusivity(unchecked) private(set) var deadline: Double
    @exclusivity(unchecked) private var socket: Socket
    @exclusivity(unchecked) private var parser: RequestParser = RequestParser()
    @exclusivity(unchecked) private var outbox: Outbox = Outbox()
    @exclusivity(unchecked) private var unparsed: Bytes = []
    /// Set while the answer to `awaited` is to come from another thread, or has come and waits for its turn.
    @exclusivity(unchecked) private var deferred: Exchange?
    @exclusivity(unchecked) private var awaited: (request: Request, response: Response?)?
    @exclusivity(unchecked) private var phase: Phase = .head
    @exclusivity(unchecked) private var interest: Interest = .read
    @exclusivity(unchecked) private var ending: Ending?
    @exclusivity(unchecked) private var heldBodyBytes: Int = 0
    private var discardedBytes: Int = 0

    init(_ socket: Socket, admission: Admission, loop: Loop) {
        self.socket = socket
        self.admission = admission
        self.loop = loop
        deadline = loop.now + loop.limits.head
    }

    func wake(isBroken: Bool) {
        switch phase {
        case .lingering: discardInput()
        // The socket stays watched during a deferred answer, since most clients are silent then.
        case .answer: if isBroken { close() } else { watch(.nothing) }
        default: advance(reading: true)
        }
    }

    func deliver(_ response: Response, to serial: Int) {
        guard deferred?.serial == serial else { return }
        awaited?.response = response
        if phase == .answer { advance(reading: false) }
    }

    func turnAway() {
        refuse(.busy("too_many_connections", "The server has all the connections it can hold. Try again shortly."))
        settle()
    }

    func expire() {
        if phase == .sending {
            // A socket is reported writable only when much of it is free, so a slow reader may have made room.
            advance(reading: false)
            if phase == .sending, deadline <= loop.now { close() }
        } else if phase == .head || phase == .body, parser.stage != .skipping, socket.tls?.isEstablished != false {
            refuse(Problem(408, "request_timeout", "The request came too slowly. Send it again, without pauses."))
            settle()
        } else {
            close()
        }
    }

    func close() {
        guard phase != .closed else { return }
        phase = .closed
        releaseBody()
        admission.quota.giveBack(1)
        loop.forget(socket.descriptor)
        socket.close()
    }

    private var takesRequests: Bool { deferred == nil && ending == nil && outbox.isEmpty }

    private func advance(reading: Bool) {
        guard outbox.isEmpty || send() else { return }
        if let exchange = deferred, let (request, response) = awaited, let response {
            (deferred, awaited) = (nil, nil)
            answer(request, exchange, with: response)
        }
        var next: Interest = .read
        if !unparsed.isEmpty {
            let bytes: Bytes = unparsed
            unparsed = bytes.withView { Bytes(serve($0)) }
        } else if reading, takesRequests {
            next = receive()
        }
        settle(readingWhen: next)
    }

    /// Returns what the next read must wait for: TLS may need to write first.
    private func receive() -> Interest {
        switch socket.read(into: &loop.input) {
        case .moved(let count):
            if phase == .body { credit(count) }
            loop.input.withView { input in
                if case let rest = serve(input[..<count]), !rest.isEmpty { unparsed = Bytes(rest) }
            }
        case .blocked(let interest):
            return interest
        case .ended:
            if parser.stage == .head || parser.stage == .body {
                refuse(Problem(400, "incomplete_request", "Send the whole request before closing the connection."))
            }
            ending = .now
        }
        return .read
    }

    /// Answers the requests in `bytes` for one turn, and returns what is left.
    private func serve(_ bytes: ByteView) -> ByteView {
        var input: ByteView = bytes
        var turns: Int = Self.requestsInTurn
        do {
            while !input.isEmpty, takesRequests, turns > 0, loop.writer.buffer.count < Self.bytesInTurn {
                turns -= 1
                switch try parser.next(&input) {
                case .head: screen(parser.request)
                case .request: parser.finishRequest(respond)
                case nil: guard holdBody(parser.bufferedBodyCount) else { throw Problem.noRoomForBody }
                }
            }
        } catch {
            refuse(error as? Problem ?? Problem(500, "internal_error", "\(error)"))
        }
        guard !input.isEmpty, ending != nil else { return input }
        ending = .afterLingering
        return input.prefix(0)
    }

    private func screen(_ head: Request) {
        if let refusal = loop.intercept(head) ?? loop.responder.screen(head) {
            if !head.keepsAlive || !parser.skipBody() { ending = .afterLingering }
            answer(head, loop.begin(), with: refusal)
        } else if head.expectsContinue {
            loop.writer.buffer.append(literal: "HTTP/1.1 100 Continue\r\n\r\n")
        }
    }

    private func respond(to request: Request) {
        let exchange: Exchange = loop.begin()
        let reply: Reply = Reply(mailbox: loop.mailbox, descriptor: socket.descriptor, serial: exchange.serial)
        guard holdBody(request.body.count) else {
            return answer(request, exchange, with: Problem.noRoomForBody.response)
        }
        if let response = loop.intercept(request) ?? loop.responder.respond(to: request, reply: reply) {
            answer(request, exchange, with: response)
        } else {
            (deferred, awaited) = (exchange, (request, nil))
        }
    }

    /// Answers a request that cannot be read to its end, and so is the last.
    private func refuse(_ problem: Problem) {
        ending = .afterLingering
        answer(parser.unfinished, loop.begin(), with: problem.response)
        parser = RequestParser()
    }

    private func answer(_ request: Request, _ exchange: Exchange, with response: Response) {
        if ending == nil {
            ending = !request.keepsAlive ? .now : loop.stopDeadline != nil ? .afterLingering : nil
        }
        let bytes: Int = loop.writer.write(response, to: request, exchange, closing: ending != nil, outbox: &outbox)
        loop.record(request, exchange, status: response.status, bytes: bytes)
        releaseBody()
        // Whatever comes next is then a new phase, with a deadline of its own.
        phase = .answer
    }

    /// Sends what this turn produced, and decides what to wait for.
    private func settle(readingWhen next: Interest = .read) {
        guard send() else { return }
        if let ending {
            guard ending == .afterLingering else { return close() }
            socket.finishWriting()
            wait(in: .lingering, for: .read)
        } else if deferred != nil {
            wait(in: .answer, for: interest == .write ? .read : interest)
        } else {
            // No input will announce work left over, but a socket with room to write is reported on the next round.
            let hasWork: Bool = !unparsed.isEmpty || socket.tls?.holdsInput == true
            let stage: RequestParser.Stage = parser.stage
            if stage == .idle, !hasWork, loop.stopDeadline != nil { return close() }
            let between: Phase = phase == .head ? .head : .nextRequest
            wait(in: stage == .idle ? between : stage == .head ? .head : .body, for: hasWork ? .write : next)
        }
    }

    /// Returns whether everything has gone. If not, the connection is now waiting or closed.
    private func send() -> Bool {
        guard let (count, blocker) = outbox.send(&loop.writer.buffer, to: socket) else {
            close()
            return false
        }
        guard let blocker else { return true }
        wait(in: .sending, for: blocker)
        credit(count)
        return false
    }

    private func discardInput() {
        switch socket.read(into: &loop.input) {
        case .moved(let count) where discardedBytes < loop.limits.lingerBytes: discardedBytes += count
        case .blocked: break
        default: close()
        }
    }

    private func wait(in next: Phase, for interest: Interest) {
        watch(interest)
        guard next != phase || next == .answer else { return }
        phase = next
        switch next {
        case .nextRequest: deadline = loop.now + loop.limits.idle
        case .head: deadline = loop.now + loop.limits.head
        case .body, .sending: deadline = loop.now + loop.limits.stall
        case .lingering: deadline = loop.now + loop.limits.linger
        case .answer, .closed: deadline = .infinity
        }
    }

    private func watch(_ new: Interest) {
        guard new != interest else { return }
        interest = new
        loop.poller.watch(socket.descriptor, for: new)
    }

    /// Bytes moved buy time at the minimum rate, so that a drip runs out as a stall does.
    private func credit(_ count: Int) {
        deadline = min(deadline + Double(count) / loop.limits.minimumRate, loop.now + loop.limits.stall)
    }

    /// Charges the shared quota for bytes that have come, not for those only announced.
    private func holdBody(_ total: Int) -> Bool {
        guard total > heldBodyBytes else { return true }
        guard loop.shared.bodyBytes.take(total - heldBodyBytes) else { return false }
        heldBodyBytes = total
        return true
    }

    private func releaseBody() {
        guard heldBodyBytes > 0 else { return }
        loop.shared.bodyBytes.giveBack(heldBodyBytes)
        heldBodyBytes = 0
    }
}

extension Problem {
    fileprivate static let noRoomForBody: Problem = busy(
        "too_many_uploads", "The server holds all the request bodies it can. Try again shortly.")
}
