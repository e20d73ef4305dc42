import SeedbedBase
import SeedbedHTTP

/// One client. It has one request in flight at a time, and reads only when all its answers have been sent:
/// that keeps answers in order, and makes a client that does not read wait.
final class Connection {
    /// How much a pipelining client gets before the loop's other clients have their turn.
    private static let bytesInTurn: Int = 64 << 10

    /// What the connection is waiting for.
    private enum Phase { case nextRequest, head, body, answer, sending, lingering, closed }

    private enum Ending {
        /// The client has nothing more to send.
        case now
        /// Closing with input unread sends a reset, which can destroy the answer (RFC 9112 §9.6).
        case afterLingering
    }

    /// A request that another thread answers. Once the response has come, it waits for those before it to be sent.
    private struct DeferredRequest {
        let request: Request
        let exchange: Exchange
        var response: Response?
    }

    /// Distinct among all the server's connections.
    let id: Int
    let admission: Admission
    private let loop: Loop
    private(set) var deadline: Double
    private var socket: Socket
    private var parser: RequestParser = RequestParser()
    private var outbox: Outbox = Outbox()
    private var unparsed: Bytes = []
    private var deferred: DeferredRequest?
    private var phase: Phase = .head
    private var interest: Interest = .read
    private var ending: Ending?
    /// Whose request is in hand.
    private var client: Client
    private var budgetAccount: BudgetAccount
    private var discardedBytes: Int = 0

    init(_ socket: Socket, id: Int, admission: Admission, loop: Loop) {
        self.id = id
        client = admission.address
        self.socket = socket
        self.admission = admission
        self.loop = loop
        budgetAccount = BudgetAccount(connectionID: id, descriptor: socket.descriptor)
        deadline = loop.now + loop.limits.head
    }

    /// Since when it has been waiting for the client, not counting the time that `credit` gave. Nil if it is not.
    var stalledSince: Double? {
        switch phase {
        case .nextRequest: deadline - loop.limits.idle
        case .head: deadline - loop.limits.head
        case .body, .sending: deadline - loop.limits.stall
        case .lingering: deadline - loop.limits.linger
        case .answer, .closed: nil
        }
    }

    /// The same, also counting a request whose answer is kept back on purpose.
    var idleSince: Double? {
        stalledSince ?? deferred.flatMap { loop.responder.mayKeepWaiting($0.request) ? $0.exchange.start : nil }
    }

    /// Called when the poller reports its socket.
    func wake(isBroken: Bool) {
        switch phase {
        case .lingering: discardInput()
        // The socket stays watched during a deferred answer, since most clients are silent then.
        case .answer: if isBroken { close() } else { watch(.nothing) }
        default: advance(reading: true)
        }
    }

    func deliver(_ response: Response, to serial: Int, of client: Client) {
        guard deferred?.exchange.serial == serial else { return }
        self.client = client
        deferred?.response = response
        if phase == .answer { advance(reading: false) } else { account() }
    }

    func turnAway() {
        refuse(.busy("too_many_connections", "The server has all the connections it can hold. Try again shortly."))
        sendThenWait()
    }

    /// Gives up what it holds, for the sake of other clients.
    func evict() {
        budgetAccount.release(on: loop)
        if deferred != nil, phase == .answer, ending == nil {
            // Requests that were sent ahead are dropped, and the one in hand is the last.
            unparsed = []
            ending = .afterLingering
            account()
        } else if phase == .head || phase == .body, parser.stage == .head || parser.stage == .body {
            unparsed = []
            refuse(.noRoom)
            sendThenWait()
        } else {
            close()
        }
    }

    /// Called once its deadline has passed.
    func expire() {
        if phase == .sending {
            // A socket is reported writable only when much of it is free, so a slow reader may have made room.
            advance(reading: false)
            if phase == .sending, deadline <= loop.now { close() }
        } else if phase == .head || phase == .body, parser.stage != .skipping, socket.tls?.isEstablished != false {
            refuse(Problem(408, "request_timeout", "The request came too slowly. Send it again, without pauses."))
            sendThenWait()
        } else {
            close()
        }
    }

    func close() {
        guard phase != .closed else { return }
        // What the system still holds of an answer is of no use without the rest, but must arrive if it is the end.
        if !outbox.isEmpty { socket.discardOnClose() }
        phase = .closed
        account()
        admission.quota.giveBack(1)
        loop.forget(socket.descriptor)
        socket.close()
    }

    private var takesRequests: Bool { deferred == nil && ending == nil && outbox.isEmpty }

    private func advance(reading: Bool) {
        guard outbox.isEmpty || send() else { return }
        if let waiting = deferred, let response = waiting.response {
            deferred = nil
            answer(waiting.request, waiting.exchange, with: response)
        }
        var next: Interest = .read
        if !unparsed.isEmpty {
            let bytes: Bytes = unparsed
            unparsed = bytes.withView { Bytes(serve($0)) }
        } else if reading, takesRequests {
            next = receive()
        }
        sendThenWait(readingWhen: next)
    }

    /// Returns what the next read must wait for: TLS may need to write first.
    private func receive() -> Interest {
        let wasShakingHands: Bool = socket.tls?.isEstablished == false
        let transfer: Transfer = socket.read(into: &loop.input)
        // A busy server can use up the time itself, so the first head gets all of its own after a handshake.
        if wasShakingHands, socket.tls?.isEstablished == true { deadline = loop.now + loop.limits.head }
        switch transfer {
        case .moved(let count):
            if phase == .body { credit(count) }
            loop.input.withView { input in
                let rest: ByteView = serve(input[..<count])
                if !rest.isEmpty { unparsed = Bytes(rest) }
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
        var turns: Int = loop.requestsInTurn
        do {
            while !input.isEmpty, takesRequests, turns > 0, loop.writer.buffer.count < Self.bytesInTurn {
                turns -= 1
                switch try parser.next(&input) {
                case .head: checkHead(parser.request)
                // `respond` must not touch `parser`, which is being changed meanwhile.
                case .request: parser.finishRequest(respond)
                case nil: break
                }
            }
        } catch {
            refuse(error as? Problem ?? Problem(500, "internal_error", "\(error)"))
        }
        guard !input.isEmpty, ending != nil else { return input }
        ending = .afterLingering
        return input.prefix(0)
    }

    private func checkHead(_ head: Request) {
        client = admission.address
        if let refusal = loop.intercept(head) ?? loop.responder.checkHead(head, client: &client) {
            if !head.keepsAlive || !parser.skipBody() { ending = .afterLingering }
            answer(head, loop.begin(), with: refusal)
        } else if head.expectsContinue {
            loop.writer.buffer.append(literal: "HTTP/1.1 100 Continue\r\n\r\n")
        }
    }

    private func respond(to request: Request) {
        let exchange: Exchange = loop.begin()
        var reply = Reply(
            mailbox: loop.mailbox, descriptor: socket.descriptor, serial: exchange.serial, client: admission.address)
        if request.size > BudgetAccount.freeBytes {
            // What was held while it arrived must not count twice.
            budgetAccount.release(on: loop)
            reply.reservation = loop.context.memory.reserve(request.size, for: client)
            guard reply.reservation != nil else { return answer(request, exchange, with: Problem.noRoom.response) }
        }
        if let response = loop.intercept(request) ?? loop.responder.respond(to: request, reply: reply) {
            answer(request, exchange, with: response)
        } else {
            deferred = DeferredRequest(request: request, exchange: exchange)
        }
    }

    /// Answers a request that cannot be read to its end, and so is the last.
    private func refuse(_ problem: Problem) {
        ending = .afterLingering
        answer(parser.unfinished, loop.begin(), with: problem.response)
        parser = RequestParser()
    }

    private func answer(_ request: Request, _ exchange: Exchange, with response: Response) {
        if ending == nil, !request.keepsAlive { ending = .now }
        if ending == nil, loop.stopDeadline != nil { ending = .afterLingering }
        let bytes: Int = loop.writer.write(response, to: request, exchange, closing: ending != nil, outbox: &outbox)
        loop.record(request, exchange, status: response.status, bytes: bytes)
        // Whatever comes next is then a new phase, with a deadline of its own.
        phase = .answer
    }

    /// Sends what this turn produced, and decides what to wait for.
    private func sendThenWait(readingWhen next: Interest = .read) {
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
            let nextPhase: Phase =
                switch stage {
                // The time for a connection's first head runs from connecting, or from the handshake.
                case .idle: phase == .head ? .head : .nextRequest
                case .head: .head
                case .body, .skipping: .body
                }
            wait(in: nextPhase, for: hasWork ? .write : next)
        }
        account()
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
        account()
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

    /// Tells the budgets what it now holds. A request that awaits its answer has a reservation instead.
    func account() {
        guard phase != .closed else { return budgetAccount.release(on: loop) }
        var usage = BudgetAccount.Usage(
            ownBytes: parser.heldBytes + unparsed.count + outbox.headBytes + (socket.tls?.heldBytes ?? 0),
            bodyInMemory: outbox.bodyInMemory, bodyOnDisk: outbox.bodyOnDisk, isSending: !outbox.isEmpty)
        // An answer may have come while those before it are still being sent.
        if phase == .sending, let deferred, let response = deferred.response {
            usage.ownBytes += deferred.request.size
            switch response.body {
            case .bytes(let bytes): usage.ownBytes += bytes.capacity
            case .file(let file, let range):
                usage.bodyOnDisk = usage.bodyOnDisk ?? (Int(file.descriptor), range.upperBound)
            }
        }
        budgetAccount.report(usage, of: client, stalledSince: stalledSince ?? loop.now, on: loop)
    }
}

extension Problem {
    fileprivate static let noRoom: Problem = busy(
        "too_many_uploads", "The server holds all the requests it can. Try again shortly.")
}
