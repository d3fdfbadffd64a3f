"""The wire formats, as providers document them."""

import json


def text_of(content):
    if isinstance(content, list):
        return "\n".join(text_of(block.get("text") or block.get("content") or "") for block in content)
    return content or ""


def parts_of(message):
    content = message.get("content")
    if message["role"] == "user" and isinstance(content, list):
        return [("tool" if block["type"] == "tool_result" else "user", text_of([block])) for block in content]
    return [(message["role"], text_of(content))]


def encode(request, reply, input_tokens):
    """The content type, and the body in pieces."""
    if reply.raw is not None:
        return "application/json", [reply.raw]
    if reply.status != 200:
        body = {"type": "error", "error": {"type": "error", "message": reply.text}}
        return "application/json", [json.dumps(body).encode()]
    calls = [(name, given if isinstance(given, str) else json.dumps(given)) for name, given in reply.calls]
    output_tokens = reply.output_tokens or len(str(calls) + (reply.text or "")) // 4 + 1
    if request.path == "/api/chat":
        return "application/x-ndjson", [_ollama(request, reply, calls, input_tokens, output_tokens)]
    build = _anthropic if request.path.split("?")[0].endswith("/messages") else _openai
    whole, events = build(request, reply, calls, input_tokens, output_tokens)
    if request.body.get("stream"):
        return "text/event-stream", [f"{event}\n\n".encode() for event in events]
    return "application/json", [json.dumps(whole).encode()]


def _halves(text):
    return [text[: len(text) // 2], text[len(text) // 2 :]]


def _openai(request, reply, calls, input_tokens, output_tokens):
    tool_calls = [
        {"id": f"call_{request.turn}_{n}", "type": "function", "function": {"name": name, "arguments": arguments}}
        for n, (name, arguments) in enumerate(calls)
    ]
    finish = "length" if reply.cut_off else "content_filter" if reply.refused else "tool_calls" if calls else "stop"
    usage = {
        "prompt_tokens": input_tokens,
        "completion_tokens": output_tokens,
        "total_tokens": input_tokens + output_tokens,
        "prompt_tokens_details": {"cached_tokens": reply.cached_tokens},
    }
    head = {"id": "scripted", "created": 1, "model": request.body["model"]}
    message = {"role": "assistant", "content": reply.text} | ({"tool_calls": tool_calls} if calls else {})
    choice = {"index": 0, "message": message, "finish_reason": finish}
    deltas = [{"role": "assistant", "content": ""}, *({"content": half} for half in _halves(reply.text or "") if half)]
    for n, call in enumerate(tool_calls):
        deltas.append({"tool_calls": [call | {"index": n, "function": call["function"] | {"arguments": ""}}]})
        deltas += [{"tool_calls": [{"index": n, "function": {"arguments": half}}]} for half in _halves(calls[n][1])]
    chunks = [{"choices": [{"index": 0, "delta": delta, "finish_reason": None}]} for delta in deltas]
    chunks += [{"choices": [{"index": 0, "delta": {}, "finish_reason": finish}]}]
    chunks += [{"choices": [], "usage": usage}] * reply.usage
    events = [f"data: {json.dumps(head | {'object': 'chat.completion.chunk'} | chunk)}" for chunk in chunks]
    whole = head | {"object": "chat.completion", "choices": [choice]} | ({"usage": usage} if reply.usage else {})
    return whole, [*events, "data: [DONE]"]


def _anthropic(request, reply, calls, input_tokens, output_tokens):
    stop = "max_tokens" if reply.cut_off else "refusal" if reply.refused else "tool_use" if calls else "end_turn"
    usage = {
        "input_tokens": input_tokens - reply.cached_tokens - reply.written_tokens,
        "cache_read_input_tokens": reply.cached_tokens,
        "cache_creation_input_tokens": reply.written_tokens,
        "output_tokens": output_tokens,
    }
    blocks = [({"type": "text", "text": ""}, "text_delta", "text", reply.text)] if reply.text else []
    if reply.searched:
        start = {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {}}
        blocks.insert(0, (start, "input_json_delta", "partial_json", json.dumps({"query": reply.searched})))
    if reply.thinking:
        blocks.insert(0, ({"type": "thinking", "thinking": ""}, "thinking_delta", "thinking", reply.thinking))
    for n, (name, arguments) in enumerate(calls):
        start = {"type": "tool_use", "id": f"toolu_{request.turn}_{n}", "name": name, "input": {}}
        blocks.append((start, "input_json_delta", "partial_json", arguments))
    head = {"id": "scripted", "type": "message", "role": "assistant", "model": request.body["model"]}
    events = [{"type": "message_start", "message": head | {"content": [], "usage": usage | {"output_tokens": 1}}}]
    content = []
    for index, (start, kind, key, text) in enumerate(blocks):
        content.append(start | ({"input": _parsed(text)} if key == "partial_json" else {key: text}))
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [
            {"type": "content_block_delta", "index": index, "delta": {"type": kind, key: h}} for h in _halves(text)
        ]
        if key == "thinking":
            content[-1]["signature"] = "signed"
            signature = {"type": "signature_delta", "signature": "signed"}
            events.append({"type": "content_block_delta", "index": index, "delta": signature})
        events.append({"type": "content_block_stop", "index": index})
    events.append({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": output_tokens}})
    events.append({"type": "message_stop"})
    whole = head | {"content": content, "stop_reason": stop, "stop_sequence": None, "usage": usage}
    return whole, [f"event: {event['type']}\ndata: {json.dumps(event)}" for event in events]


def _ollama(request, reply, calls, input_tokens, output_tokens):
    tool_calls = [{"function": {"name": name, "arguments": _parsed(arguments)}} for name, arguments in calls]
    message = {"role": "assistant", "content": reply.text or ""} | ({"tool_calls": tool_calls} if calls else {})
    end = {"done": True, "done_reason": "length" if reply.cut_off else "stop"}
    counts = {"prompt_eval_count": input_tokens, "eval_count": output_tokens}
    head = {"model": request.body["model"], "created_at": "2027-01-01T00:00:00Z", "message": message}
    return json.dumps(head | end | counts).encode() + b"\n"


def _parsed(arguments):
    try:
        return json.loads(arguments)
    except ValueError:
        return {}
