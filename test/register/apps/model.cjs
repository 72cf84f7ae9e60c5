exports.FakeListChatModel = require('@langchain/core/utils/testing').FakeListChatModel;
